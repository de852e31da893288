; Bytes, names, labels and indices.
(declare-sort B 0)
(declare-sort N 0)
(declare-sort L 0)
(declare-sort I 0)

; Guards the associativity of `cat`, whose instances multiply. It is asserted only with a goal, because Z3 also
; instantiates at a `push`, where no budget applies.
(declare-const reassociate Bool)

(declare-const tt B)
(declare-const ff B)
(declare-const unit B)
; Equality as a term, so that triggers can match it.
(declare-fun same (B B) Bool)
(declare-fun mention (B) Bool)
(declare-fun constant (B) Bool)
(declare-fun literal (B) Int)
(declare-fun len (B) Int)
(declare-fun numeral (Int) B)
(declare-fun number (B) Int)
(declare-fun cat (B B) B)
(declare-fun mask (B B) B)
(declare-fun crh (B) B)
; Numbers the blocks that HMAC makes of its keys.
(declare-fun salt-block (B) Int)
(declare-fun equal (B B) B)
(declare-fun both (B B) B)
(declare-fun tagged (Int B) B)
(declare-fun tag (B) Int)
(declare-fun payload (B) B)
(declare-fun test (Int B) B)

(declare-fun val (N) B)
(declare-fun drawn (N) Bool)
(declare-fun name-of (B) N)
(declare-fun declaration (N) Int)
(declare-fun honest (N B) Bool)

(declare-fun dh-name (N) Bool)
(declare-fun scalar (B) Bool)
(declare-fun elem (B) B)
(declare-fun dhpk (B) B)
(declare-fun pow (B B) B)
(declare-fun shared (B) Bool)
(declare-fun exponent-of (B) B)
(declare-fun logarithm (B B) B)
(declare-fun root (B B) B)
(declare-fun point (B) B)
(declare-fun power (B B) B)

; For the inferred lemmas.
(declare-fun computed (B) Bool)
(declare-fun seen (B) Bool)
(declare-fun hashed (B B Int) Bool)
(declare-fun expanded (Int B B B B Int) Bool)
(declare-fun key-sized (Int) Bool)
(declare-fun depth (Int) Int)

(declare-const bottom L)
(declare-const adv L)
(declare-const top L)
(declare-const ghost L)
(declare-fun lab (N) L)
(declare-fun join (L L) L)
; A flow to adv is by far the commonest, so it is a predicate of its own and needs no transitivity.
(declare-fun public (L) Bool)
(declare-fun flows (L L) Bool)

(assert (distinct tt ff unit))
(assert (and (public bottom) (public adv) (not (public ghost))))

; The standard lemmas, for the terms that `lemmas.rs` has marked. A term is no rival of itself: its mark has a number,
; which is negative if the mark stands for several terms.
(assert (forall ((t B) (x B) (y B) (i Int) (j Int))
  (! (=> (and (hashed t x i) (hashed t y j) (or (< i 0) (distinct i j))) (same x y))
     :pattern ((hashed t x i) (hashed t y j)))))
; HKDF keeps salts apart only if they have one length.
(assert (forall ((kind Int) (t B) (a B) (b B) (c B) (x B) (y B) (z B) (i Int) (j Int))
  (! (=> (and (expanded kind t a b c i) (expanded kind t x y z j) (or (< i 0) (distinct i j)))
         (and (same b y) (same c z) (= (salt-block a) (salt-block x))
              (=> (or (= (len a) (len x)) (and (key-sized (len a)) (key-sized (len x)))) (same a x))))
     :pattern ((expanded kind t a b c i) (expanded kind t x y z j)))))

; The `kdfkey`s that a run computes, which are those of kind 0, form a forest in which the parent of each is its salt.
; That needs the KDF to have no known collision, and no known cycle. Salts that HKDF takes for one have one depth.
(assert (forall ((k Int)) (! (>= (depth k) 0) :pattern ((depth k)))))
(assert (forall ((t B) (a B) (b B) (c B) (i Int))
  (! (=> (expanded 0 t a b c i) (= (depth (salt-block t)) (+ (depth (salt-block a)) 1)))
     :pattern ((expanded 0 t a b c i)))))

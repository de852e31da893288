(assert (forall ((x B) (y B)) (! (= (mask x y) (mask y x)) :pattern ((mask x y)))))
(assert (forall ((x B) (y B) (z B))
  (! (=> (and (same (mask x y) (mask x z)) (= (len x) (len y)) (= (len y) (len z))) (same y z))
     :pattern ((same (mask x y) (mask x z))))))

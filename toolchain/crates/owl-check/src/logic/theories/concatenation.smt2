(assert (forall ((x B) (y B)) (! (= (len (cat x y)) (+ (len x) (len y))) :pattern ((cat x y)))))
(assert (=> reassociate
  (forall ((x B) (y B) (z B)) (! (= (cat (cat x y) z) (cat x (cat y z))) :pattern ((cat (cat x y) z))))))
(assert (forall ((x B) (y B) (z B) (w B))
  (! (=> (and (same (cat x y) (cat z w)) (or (= (len x) (len z)) (= (len y) (len w)))) (and (same x z) (same y w)))
     :pattern ((same (cat x y) (cat z w))))))

(assert (forall ((x B) (y B)) (! (= (same x y) (= x y)) :pattern ((same x y)))))

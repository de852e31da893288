; `is_group_elem` passes one encoding of each element of a group of prime order, so a power determines its base.
(assert (forall ((x B) (y B)) (! (=> (and (= (elem x) tt) (scalar y)) (= (root (pow x y) y) x)) :pattern ((pow x y)))))

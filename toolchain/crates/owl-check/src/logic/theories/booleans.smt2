(assert (forall ((x B) (y B)) (! (= (equal x y) (ite (same x y) tt ff)) :pattern ((equal x y)))))
(assert (forall ((x B) (y B)) (! (= (both x y) (ite (and (= x tt) (= y tt)) tt ff)) :pattern ((both x y)))))

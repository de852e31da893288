; X25519 ignores the top bit of an element and its part of small order, so several elements stand for one point.
; A power determines the point, and depends on nothing else of its base.
(assert (forall ((x B) (y B))
  (! (=> (and (= (elem x) tt) (scalar y)) (and (= (root (pow x y) y) (point x)) (= (pow x y) (power (point x) y))))
     :pattern ((pow x y)))))
(assert (forall ((n N)) (! (=> (dh-name n) (= (point (dhpk (val n))) (dhpk (val n)))) :pattern ((dh-name n)))))

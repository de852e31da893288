; A value determines its name, and is no constant.
(assert (forall ((n N)) (! (and (= (name-of (val n)) n) (not (constant (val n))) (not (shared (val n)))) :pattern ((val n)))))

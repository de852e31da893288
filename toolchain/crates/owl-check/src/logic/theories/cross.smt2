; `cross_dh_lemma`, for the public values of one def.
(assert (forall ((h B) (n N) (p N) (q N))
  (! (=> (and (seen h) (dh-name n) (dh-name p) (dh-name q) (not (public (lab n))) (distinct n p) (distinct n q))
         (distinct (pow h (val n)) (pow (dhpk (val p)) (val q))))
     :pattern ((same (pow h (val n)) (pow (dhpk (val p)) (val q))))
     :pattern ((same (pow (dhpk (val p)) (val q)) (pow h (val n)))))))

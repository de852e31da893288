(assert (and (flows adv top) (not (flows ghost top))))
(assert (forall ((n N)) (! (flows (lab n) top) :pattern ((lab n)))))

(assert (forall ((x B)) (! (= (len (crh x)) size-crh) :pattern ((crh x)))))

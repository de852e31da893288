(assert (and (= (len tt) 1) (= (len ff) 1) (= (len unit) 0)))
(assert (forall ((x B)) (! (>= (len x) 0) :pattern ((len x)))))
(assert (forall ((x B)) (! (>= (number x) 0) :pattern ((number x)))))
(assert (forall ((k Int)) (! (=> (>= k 0) (= (number (numeral k)) k)) :pattern ((numeral k)))))

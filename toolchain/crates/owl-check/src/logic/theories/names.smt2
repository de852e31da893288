; A value determines its name. That of a name that is drawn at random is no constant, and no Diffie-Hellman secret.
(assert (forall ((n N))
  (! (and (= (name-of (val n)) n) (=> (drawn n) (and (not (constant (val n))) (not (shared (val n))))))
     :pattern ((val n)))))

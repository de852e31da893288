use owl_smt::{Answer, Pool};

const OPENING: &str = "(declare-const p Bool)(assert p)\n";

#[test]
fn a_prepared_solver_knows_its_opening_and_nothing_of_an_earlier_lease() {
    let pool = Pool::default();
    let ask = |opening, commands| {
        let mut solver = pool.lease(opening).unwrap();
        solver.send(commands);
        solver.check(100_000).unwrap()
    };
    for (opening, commands, expected) in [
        (OPENING, "(assert (not p))", Answer::Unsatisfiable),
        (OPENING, "", Answer::Open),
        ("(declare-const p Bool)", "(assert (not p))", Answer::Open),
    ] {
        pool.prepare(OPENING, 1);
        assert_eq!(ask(opening, commands), expected, "{opening}{commands}");
    }
}

#[test]
fn a_solver_that_cannot_be_prepared_fails_its_lease() {
    let pool = Pool::new("/absent/z3".into());
    pool.prepare(OPENING, 1);
    assert!(pool.lease(OPENING).is_err());
}

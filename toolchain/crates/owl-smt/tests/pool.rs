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

#[test]
fn a_solver_that_is_spared_its_reset_keeps_no_assertion_of_an_earlier_lease() {
    let pool = Pool::default().sparing_resets(3);
    let mut suffixes = Vec::new();
    for turn in 0..5 {
        let mut solver = pool.lease(OPENING).unwrap();
        let own = format!("q{}", solver.suffix());
        solver.send(&format!("(declare-const {own} Bool)(assert {own})"));
        assert_eq!(solver.check(100_000).unwrap(), Answer::Open, "{turn}");
        solver.send("(assert (not p))");
        solver.push();
        assert_eq!(solver.check(100_000).unwrap(), Answer::Unsatisfiable, "{turn}");
        suffixes.push(solver.suffix());
    }
    assert_eq!(suffixes, ["", "~1", "~2", "", "~1"]);
}

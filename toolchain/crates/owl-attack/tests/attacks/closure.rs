//! What falls with a stolen name.

use crate::lab::Lab;

#[track_caller]
fn falls(lab: &Lab, stolen: &[&str], corrupt: &str) {
    assert_eq!(lab.closure(stolen).as_deref(), Some(corrupt));
}

#[test]
fn rules_apply_in_their_own_direction_and_in_chains() {
    let lab = Lab::new(
        "name a : nonce  name b : nonce  name c : nonce  name d : nonce  name open : nonce
         corr [c] ==> [d]
         corr [a] /\\ [b] ==> [c]
         corr adv ==> [open]",
    );
    falls(&lab, &[], "open");
    falls(&lab, &["a"], "a open");
    falls(&lab, &["d"], "d open");
    falls(&lab, &["a", "b"], "a b c d open");
}

#[test]
fn a_group_falls_together_at_each_index() {
    let lab = Lab::new("name a<i> : nonce  name b<i> : nonce  corr_group<i> [a<i>], [b<i>]");
    falls(&lab, &["b<1>"], "a<1> b<1>");
}

#[test]
fn an_index_that_only_the_conclusion_has_ranges_over_all_values() {
    let lab = Lab::new(
        "name master : nonce  name part<i> : nonce  name whole : nonce
         corr<i> [master] ==> [part<i>]
         corr /\\_i [part<i>] ==> [whole]",
    );
    falls(&lab, &["part<0>", "part<1>"], "part<0> part<1>");
    falls(&lab, &["master"], "master part<0> part<1> part<2> whole");
}

#[test]
fn a_key_gives_away_every_part_of_its_payload() {
    let lab = Lab::new(
        "locality meter : 1
         name reading<s@m> : nonce  name x : DH  name y : DH  name z : DH  name spare : nonce
         enum choice { | Agreed shared_secret(x, y) | Offered dhpk(z) }
         struct record<m> {
             note : Ghost,
             value : if sec(z) then (exists s. Name(reading<s@m>)) else Name(spare),
             rest : Option choice
         }
         nametype sealing<@m> = enckey record<pid m>
         name link<@m> : sealing<@m>
         name alias<@m> = link<@m>
         name stamp<@m> : sigkey Name(alias<@m>)",
    );
    let all = "reading<0,1> reading<1,1> reading<2,1> x y spare link<1> stamp<1>";
    falls(&lab, &["stamp<1>"], all);
}

#[test]
fn a_kem_key_gives_away_its_secrets_but_not_the_other_way_round() {
    let lab = Lab::new("name note : nonce  name inbox : kemkey (enckey Name(note)) @ host");
    falls(&lab, &["KEMName<inbox><1>"], "note KEMName<inbox><1>");
    falls(&lab, &["inbox"], "note KEMName<inbox><0> KEMName<inbox><1> KEMName<inbox><2> inbox");
}

#[test]
fn a_kdf_key_protects_nothing_without_a_rule() {
    let lab =
        Lab::new("name pin : nonce  name root : kdf { m i. True -> strict enckey Name(pin) }");
    falls(&lab, &["root"], "root");
}

#[test]
fn a_derived_name_in_a_rule_falls_with_its_key_and_takes_what_it_protects() {
    let program = "name pin : nonce  name other : nonce  name trigger : nonce
         name root : kdf { m i. True -> MARK enckey Name(pin) }
         name key = KDF<enckey; 0; enckey Name(pin)>(get(root), 0x, 0x)
         corr [trigger] ==> [key]
         corr [key] ==> [other]";
    let [strict, unmarked, public] =
        ["strict", "", "public"].map(|mark| Lab::new(&program.replace("MARK", mark)));
    falls(&strict, &[], "");
    falls(&strict, &["root"], "other root");
    falls(&strict, &["trigger"], "pin other trigger root");
    falls(&unmarked, &["trigger"], "pin other trigger");
    falls(&public, &[], "other");
}

#[test]
fn top_is_everything_and_ghost_is_out_of_reach() {
    let lab = Lab::new(
        "name a : nonce  name b : nonce  name c : nonce  name k : enckey Data<[c]>
         corr [a] /\\ [c] ==> ghost
         corr [b] ==> top",
    );
    falls(&lab, &["k"], "c k");
    assert_eq!(lab.closure(&["a", "k"]), None);
    assert_eq!(lab.closure(&["b"]), None);
}

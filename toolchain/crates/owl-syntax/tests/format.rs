use owl_diagnostics::FileId;

const TIDY: &str = r#"// Every rule of layout occurs here.
locality peer : 1
name key<i@n> : kdf { ikm info.
    <j> info == 0x01 -> strict enckey Data<adv> |4| || nonce |crh|,
    !(info == 0x01) ->
} @ peer<n>
corr<i, n> [x] /\_j [key<j@n>] /\ #opaque# ==> [alias[x]]

enum reply {
    | Yes (sec(key)? Data<top, |adv|>)
    // Nothing follows.
}

module Wrap(X : Holder) = functor (Y : {}) => {
    predicate fresh(x) =
        (forall i : idx. x != get(X.key<i>)) /\
        !seen[x] /* not yet */ /\ ! !x
}

def answer<@n>(
    packet : (p : Data<adv> ||nonce|| { p != 0x })
) @ peer<n>
    requires True
    : Option Unit =
    pcase #[assume true] True in
    let part =
        kdf<0; odh link<@n>[1]; nonce || enckey; 0>(packet, 0x, 0x) in
    let next = kdf<kdfkey || nonce |counter|; 1>(part, 0x, 0x) in
    parse packet as pair(left, right) in {
        case adec(part, left) {
            | Some plain =>
                if eq(plain, right) then
                    output plain to endpoint(peer<n>);
                    Some(())
                else if !flag then {
                    None<type Unit>()
                } else
                    None()
            | None => None() // Forged.
        }
    }
    otherwise None()

goal kept<@n> : secret key<@n> unless corr(other)
goal heard<@n> : when answer<@n>(packet) returns Some(_)
    then once happened(asked(packet))
    unless corr(key<@n>) \/
        corr(other)
"#;

fn format(text: &str) -> String {
    owl_syntax::format(FileId(0), text).unwrap()
}

#[test]
fn indentation_and_spaces_are_restored() {
    let flattened: String = TIDY.lines().map(|line| format!("{}  \n", line.trim())).collect();
    assert_eq!(
        format(&flattened.replace(", ", " ,").replace(" : ", ":").replace("\n  \n", "\n\n\n\n")),
        TIDY
    );
}

#[test]
fn windows_line_ends_stay_and_the_mark_goes() {
    let windows = TIDY.replace('\n', "\r\n");
    assert_eq!(format(&format!("\u{feff}{windows}")), windows);
    let mixed = "/* a\n b */\r\nlocality hub\r\n";
    assert_eq!(format(mixed), mixed);
}

#[test]
fn layout_alone_comes_to_nothing() {
    assert_eq!(format("\n \n"), "");
}

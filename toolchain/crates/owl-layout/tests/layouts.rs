//! The answers of `Layout`, against what the bytes themselves show.

use std::collections::HashSet;

use owl_layout::Content::{Constant, Erased, Stored};
use owl_layout::{Content, Layout, NONE, SOME, Size, places, tag_at};

#[test]
fn tags_count_from_one_in_the_order_of_code_points() {
    let tags = places(["Ok", "again", "Busy", "_9", "9"]).into_iter().map(tag_at);
    assert_eq!(Vec::from_iter(tags), [3, 5, 2, 4, 1]);
    assert_eq!(places(["None", "Some"]), [NONE, SOME]);
    assert_eq!(Layout::option(()).cases(), [(1, &Erased), (2, &Stored(()))]);
    assert_eq!(Layout::<()>::Bool.cases(), [(0, &Erased), (1, &Erased)]);
}

#[test]
fn an_enum_has_one_length_only_if_its_payloads_have_one_number() {
    let size = |payloads| Layout::Enum(payloads).measure(|size: &Size| *size);
    assert_eq!(size(vec![Constant(vec![7, 7]), Stored(Size::Bytes(2))]), Size::Bytes(3));
    assert_eq!(size(vec![Erased, Stored(Size::Bytes(2))]), Size::Delimited);
    assert_eq!(size(vec![Stored(Size::Fixed), Stored(Size::Fixed)]), Size::Delimited);
    assert_eq!(size(vec![Erased, Stored(Size::Open)]), Size::Open);
}

#[test]
fn a_length_too_large_for_a_number_is_still_fixed() {
    let huge = Layout::Struct(vec![Stored(Size::Bytes(u64::MAX)), Constant(vec![0])]);
    assert_eq!(huge.measure(|size| *size), Size::Fixed);
}

#[test]
fn only_a_ghost_may_follow_an_open_field_that_is_read() {
    let unreadable = |last| {
        Layout::Struct(vec![Erased, Stored(Size::Open), last]).unreadable_field(|size| *size)
    };
    assert_eq!(unreadable(Erased), None);
    assert_eq!(unreadable(Constant(vec![0])), Some(1));
    assert_eq!(unreadable(Stored(Size::Delimited)), Some(1));
}

#[test]
fn a_struct_is_ambiguous_exactly_when_two_values_have_one_encoding() {
    let kinds: [(Content<Size>, &[&str]); 4] = [
        (Erased, &[""]),
        (Stored(Size::Bytes(1)), &["1", "2"]),
        (Stored(Size::Delimited), &["1", "21", "22"]),
        (Stored(Size::Open), &["", "1", "2", "11", "12", "21", "22"]),
    ];
    for code in 0..kinds.len().pow(4) {
        let fields = [0, 1, 2, 3].map(|at| &kinds[code / kinds.len().pow(at) % kinds.len()]);
        let encodings = fields.iter().fold(vec![String::new()], |fronts, (_, values)| {
            let longer = |front| values.iter().map(move |value| format!("{front}{value}"));
            fronts.into_iter().flat_map(longer).collect()
        });
        let collides = HashSet::<&String>::from_iter(&encodings).len() < encodings.len();
        let layout = Layout::Struct(fields.iter().map(|(field, _)| field.clone()).collect());
        assert_eq!(layout.ambiguous_fields(|size| *size).is_some(), collides, "{layout:?}");
    }
}

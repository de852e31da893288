use std::fs;

use crate::{Folder, SAFE};

#[test]
fn check_reports_and_formatting_mends() {
    let untidy = SAFE.replace("    ", "\t").replace(" : ", ":");
    let folder = Folder::with(&untidy);
    folder.owl("fmt --check main.owl").ends(1, "main.owl is not formatted");
    assert_eq!(fs::read_to_string(folder.path("main.owl")).unwrap(), untidy);
    folder.owl("fmt main.owl").ends(0, "");
    assert_eq!(fs::read_to_string(folder.path("main.owl")).unwrap(), SAFE);
    folder.owl("fmt --check main.owl").ends(0, "");
}

#[test]
fn a_bad_file_is_left_alone_and_stops_no_other() {
    let folder = Folder::with("locality   here");
    folder.write("broken.owl", "locality   7");
    folder.owl("fmt broken.owl").ends(1, "error[syntax]");
    folder.owl("fmt absent.owl broken.owl main.owl").ends(2, "absent.owl");
    assert_eq!(fs::read_to_string(folder.path("broken.owl")).unwrap(), "locality   7");
    assert_eq!(fs::read_to_string(folder.path("main.owl")).unwrap(), "locality here\n");
}

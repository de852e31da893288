//! Between the URIs of documents and their paths. Editors spell one file in many ways (RFC 8089).

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const NOT_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// Under these, which are on no disk, lie documents that were never saved, and those of another
/// machine.
const UNSAVED: &str = "/unsaved";
const REMOTE: &str = if cfg!(windows) { "//" } else { "/remote-host/" };

pub fn path_of(uri: &str) -> PathBuf {
    let Some((_, rest)) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))
    else {
        return Path::new(UNSAVED).join(utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string());
    };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let (host, path) = rest
        .strip_prefix("//")
        .map_or(("", &*rest), |rest| rest.split_at(rest.find('/').unwrap_or(0)));
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    match on_drive(if is_local { path } else { &rest }) {
        Some(path) => path.into(),
        None if !is_local => format!("{REMOTE}{}{path}", host.to_lowercase()).into(),
        None => {
            path.strip_prefix("//").map_or(path.into(), |share| format!("{REMOTE}{share}")).into()
        }
    }
}

/// A Windows path, in one spelling: editors differ in the drive's case, and in the slashes.
fn on_drive(path: &str) -> Option<String> {
    let path = path.trim_start_matches('/').replace('\\', "/");
    let [drive @ (b'a'..=b'z' | b'A'..=b'Z'), b':' | b'|', b'/', ..] = *path.as_bytes() else {
        return None;
    };
    let root = if cfg!(windows) { "" } else { "/" };
    Some(format!("{root}{}:{}", drive.to_ascii_lowercase() as char, &path[2..]))
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let place = path
        .strip_prefix(REMOTE)
        .map_or_else(|| format!("/{}", path.trim_start_matches('/')), String::from);
    format!("file://{}", utf8_percent_encode(&place, NOT_IN_PATHS))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_of_one_file_give_one_path() {
        let files = [
            (
                "/home/a b/é.owl",
                "file:///home/a%20b/%C3%A9.owl file:/home/a%20b/é.owl \
                 FILE://LocalHost/home/a%20b/é.owl",
            ),
            (
                "/c:/p/m.owl",
                "file:///c%3A/p/m.owl file:///C:/p/m.owl file:/C:/p/m.owl file://C:/p/m.owl \
                 file:c:/p/m.owl",
            ),
            (
                "/c:/p/m.owl",
                "file:///C:%5Cp%5Cm.owl file://C:\\p\\m.owl file://localhost/C:/p/m.owl \
                 file:///c|/p/m.owl",
            ),
            (
                "/remote-host/nas/p/m.owl",
                "file://nas/p/m.owl file://NAS/p/m.owl file:////nas/p/m.owl",
            ),
        ];
        for (path, spellings) in files {
            spellings.split(' ').for_each(|uri| assert_eq!(path_of(uri), Path::new(path), "{uri}"));
            assert_eq!(path_of(&uri_of(Path::new(path))), Path::new(path));
        }
    }
}

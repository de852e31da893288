//! What a file for `wg-quick` asks of the machine. The tunnel does none of it, and says so line by
//! line.

use ipnet::IpNet;

use super::{Config, Section, sections};

const NO_COMMANDS: &str = "its command is not run, so run it yourself if you need it";

/// Each setting, the values that ask for nothing, and what comes of ignoring any other.
const SETTINGS: &[(&str, &[&str], &str)] = &[
    ("DNS", &[], "names are still looked up by the system's own servers"),
    ("Table", &["off"], "no routes are added to any table"),
    ("FwMark", &["off", "0"], "the tunnel's datagrams carry no mark"),
    ("SaveConfig", &["false"], "this file is never written"),
    ("PreUp", &[], NO_COMMANDS),
    ("PostUp", &[], NO_COMMANDS),
    ("PreDown", &[], NO_COMMANDS),
    ("PostDown", &[], NO_COMMANDS),
];

impl Config {
    /// Reads a file that may have `wg-quick`'s settings. With it comes a sentence for each thing
    /// that `wg-quick` would do and a device does not, which the caller must show. None repeats
    /// a command, since that may hold a key.
    pub fn from_wg_quick(text: &str) -> Result<(Self, Vec<String>), String> {
        let mut sections = sections(text)?;
        let (mut undone, mut wants_routes) = (Vec::new(), true);
        for Section { settings, .. } in
            sections.iter_mut().filter(|section| section.is("[Interface]"))
        {
            settings.retain(|(line, key, value)| {
                let known = SETTINGS.iter().find(|(name, ..)| key.eq_ignore_ascii_case(name));
                let Some((name, idle_values, outcome)) = known else { return true };
                let is_idle = idle_values.iter().any(|idle| value.eq_ignore_ascii_case(idle));
                if *name == "Table" {
                    wants_routes = !is_idle;
                }
                if !is_idle {
                    undone.push(format!("line {line}: {name} is not acted on: {outcome}"));
                }
                false
            });
        }
        let config = Self::of(sections)?;
        undone.extend(config.unrouted().filter(|_| wants_routes).map(|network| {
            format!(
                "AllowedIPs {network} gets no route: traffic to it stays OUTSIDE the tunnel until \
                 you add one"
            )
        }));
        Ok((config, undone))
    }

    /// The kernel routes only the network of each `Address` to the interface.
    fn unrouted(&self) -> impl Iterator<Item = &IpNet> {
        let allowed = self.peers.iter().flat_map(|peer| &peer.allowed_ips);
        allowed.filter(|network| !self.addresses.iter().any(|own| own.contains(*network)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{KEY, PEER};
    use super::*;

    fn undone(own: &str, allowed: &str) -> Vec<String> {
        let text = format!(
            "\u{feff}[Interface]\r\nPrivateKey = {KEY}\r\nAddress = 10.0.0.1/24 \
             fd00::1/64\r\n{own}\r\n[Peer]\r\nPublicKey = {PEER}\r\nAllowedIPs = {allowed}\r\n"
        );
        let (config, undone) = Config::from_wg_quick(&text).unwrap();
        assert_eq!((config.addresses.len(), config.peers.len()), (2, 1));
        undone
    }

    #[test]
    fn each_line_that_is_not_acted_on_is_named_without_its_value() {
        for name in
            ["DNS", "Table", "FwMark", "SaveConfig", "PreUp", "PostUp", "PreDown", "PostDown"]
        {
            let undone = undone(
                &format!("{name} = a=secret\n{} = true", name.to_lowercase()),
                "10.0.0.2, fd00::2",
            );
            assert_eq!(undone.len(), 2);
            for (line, said) in (4..).zip(undone) {
                assert!(
                    said.starts_with(&format!("line {line}: {name} is not acted on"))
                        && !said.contains("secret")
                );
            }
        }
    }

    #[test]
    fn a_network_without_a_route_is_named_unless_the_file_wants_none() {
        let [said] = &undone("", "10.0.0.0/25, 0.0.0.0/0")[..] else { panic!() };
        assert!(said.starts_with("AllowedIPs 0.0.0.0/0 gets no route"));
        assert_eq!(undone("Table = off\nSaveConfig = false\nFwMark = 0", "0.0.0.0/0"), [""; 0]);
    }

    #[test]
    fn a_misspelt_or_misplaced_setting_is_an_error() {
        for (rest, line) in [
            ("PostUpp = true".into(), 3),
            (format!("[Peer]\nPublicKey = {PEER}\nPostUp = true"), 5),
        ] {
            let error = Config::from_wg_quick(&format!("[Interface]\nPrivateKey = {KEY}\n{rest}"))
                .unwrap_err();
            assert!(error.starts_with(&format!("line {line}: this setting is not supported")));
        }
    }
}

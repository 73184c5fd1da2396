//! Users and groups, by asking the system's own tools.
//!
//! The C library's lookups load this machine's LDAP or SSSD modules, which can crash a static binary built on another.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};

use parking_lot::Mutex;

static NAMES: Mutex<BTreeMap<u32, String>> = Mutex::new(BTreeMap::new());

fn ask(tool: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(tool).args(args).env("PATH", "/usr/bin:/bin").stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn user_name(uid: u32) -> Option<String> {
    if let Some(name) = NAMES.lock().get(&uid) {
        return Some(name.clone());
    }
    let name = ask("getent", &["passwd", &uid.to_string()])?.split(':').next()?.to_owned();
    NAMES.lock().insert(uid, name.clone());
    Some(name)
}

pub fn group_id(name: &str) -> Option<u32> {
    ask("getent", &["group", "--", name])?.split(':').nth(2)?.parse().ok()
}

/// Asked afresh each time, so that a change of membership holds from the next connection.
pub fn groups_of(user: &str) -> Vec<u32> {
    ask("id", &["-G", "--", user]).unwrap_or_default().split_whitespace().filter_map(|gid| gid.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn root_is_found_and_a_stranger_is_not() {
        assert_eq!((user_name(0).as_deref(), group_id("root")), (Some("root"), Some(0)));
        assert!(groups_of("root").contains(&0));
        assert_eq!((user_name(4_000_000_123), group_id("--help"), groups_of("no such user")), (None, None, vec![]));
    }
}

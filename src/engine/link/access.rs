//! Who is calling, as the kernel reports it, and what they may do.

use std::os::unix::net::UnixStream;

use anyhow::{Context, Result, bail, ensure};
use nix::sys::socket::{getsockopt, sockopt::PeerCredentials};
use nix::unistd::{Uid, geteuid};

use super::accounts;
use crate::config::Config;
use crate::engine::api::{Access, Request};

pub struct Groups {
    operators: Option<u32>,
    viewers: Option<u32>,
}

pub struct Caller {
    pub user: String,
    pub access: Access,
    is_owner: bool,
}

fn group(key: &str, name: Option<&String>) -> Result<Option<u32>> {
    let Some(name) = name else { return Ok(None) };
    let gid = accounts::group_id(name).or_else(|| name.parse().ok());
    gid.map(Some).with_context(|| format!("the config's `{key}` names the group {name}, and there is none"))
}

impl Groups {
    pub fn of(config: &Config) -> Result<Self> {
        Ok(Self {
            operators: group("operators", config.operators.as_ref())?,
            viewers: group("viewers", config.viewers.as_ref())?,
        })
    }

    pub fn any(&self) -> bool {
        self.operators.or(self.viewers).is_some()
    }

    pub fn admit(&self, stream: &UnixStream) -> Result<Caller> {
        let peer = getsockopt(stream, PeerCredentials)?;
        let uid = Uid::from_raw(peer.uid());
        let user = accounts::user_name(peer.uid()).unwrap_or_else(|| uid.to_string());
        let is_owner = uid == geteuid();
        if is_owner || uid.is_root() {
            return Ok(Caller { user, access: Access::Own, is_owner });
        }
        let mut groups = accounts::groups_of(&user);
        groups.push(peer.gid());
        let is_in = |group: Option<u32>| group.is_some_and(|group| groups.contains(&group));
        let access = match (is_in(self.operators), is_in(self.viewers)) {
            (true, _) => Access::Operate,
            (_, true) => Access::Look,
            _ => bail!("permission denied: {user} is in neither the operators' group nor the viewers'"),
        };
        Ok(Caller { user, access, is_owner })
    }
}

impl Caller {
    pub fn check(&self, request: &Request) -> Result<()> {
        let user = &self.user;
        let is_foreign_path = matches!(request, Request::Follow(_)) && !self.is_owner;
        ensure!(!is_foreign_path, "permission denied: only the data folder's owner can have files followed");
        match request.needs() {
            needs if needs <= self.access => Ok(()),
            Access::Own => bail!("permission denied: only the data folder's owner may do that"),
            _ => bail!("permission denied: {user} may look, and not operate"),
        }
    }
}

//! Downloads an encoder from Hugging Face, once.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use super::FILES;

/// The folder in the user's cache that holds the model `owner/name`, filled if need be.
pub fn cached(name: &str) -> Result<PathBuf> {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    ensure!(
        name.split_once('/').is_some_and(|(owner, model)| is_word(owner) && is_word(model)),
        "it is neither a folder nor a name such as google-bert/bert-base-chinese"
    );
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache =
        cache.or_else(|| Some(env::home_dir()?.join(".cache"))).context("there is no home folder to keep it in")?;
    let folder = cache.join("gridtail/encoders").join(name);
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let url = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
        download(&url, &folder, file).with_context(|| {
            format!("cannot download {url} (with no network, copy {} into {})", FILES.join(", "), folder.display())
        })?;
    }
    Ok(folder)
}

/// The file gets its name only once it is whole.
fn download(url: &str, folder: &Path, name: &str) -> Result<()> {
    let agent = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(roots()?).build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(300)));
    let mut body = agent.build().new_agent().get(url).call()?.into_body().into_reader();
    std::fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    std::io::copy(&mut body, &mut partial)?;
    partial.as_file().sync_all()?;
    partial.persist(folder.join(name))?;
    Ok(())
}

/// A utility's proxy has an authority of its own, which SSL_CERT_FILE names as it does for curl and Python.
fn roots() -> Result<RootCerts> {
    let Some(path) = env::var_os("SSL_CERT_FILE") else { return Ok(RootCerts::WebPki) };
    let pem = std::fs::read(&path).with_context(|| format!("cannot read SSL_CERT_FILE, {}", path.display()))?;
    let mut certificates = Vec::new();
    for item in parse_pem(&pem) {
        if let PemItem::Certificate(certificate) = item? {
            certificates.push(certificate);
        }
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

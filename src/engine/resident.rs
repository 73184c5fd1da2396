//! A process that runs for months gives memory back at once. Left alone, the allocator would keep twice what is in use.

use mimalloc::sys::mi_option_purge_delay;

/// The allocator's own default.
const WHILE_WORKING_MS: std::ffi::c_long = 1000;

pub fn keep_little() {
    use_small_pages();
    set_working(false);
}

/// Call it early: a huge page stays whole once any of it has been touched.
pub fn use_small_pages() {
    nix::sys::prctl::set_thp_disable(true).ok();
}

/// Training and importing reuse large buffers, and would be slowed by giving each back.
pub fn set_working(is_working: bool) {
    let delay = if is_working { WHILE_WORKING_MS } else { 0 };
    if mimalloc::option_get(mi_option_purge_delay) != delay {
        mimalloc::collect(true);
        mimalloc::option_set(mi_option_purge_delay, delay);
    }
}

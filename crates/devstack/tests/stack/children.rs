use std::os::unix::process::ExitStatusExt;

use super::*;

#[tokio::test]
async fn a_child_that_fails_to_start_is_reported_with_its_log() {
    let path = tempfile::tempdir().unwrap();
    let dir = DataDir::open(path.path()).await.unwrap();
    let child = dir.spawn("audit", shell("echo no such role >&2; exit 3")).unwrap();
    let failure = child.ready(|| false).await.unwrap_err().to_string();
    assert!(failure.starts_with("audit stopped") && failure.ends_with("no such role"), "{failure}");
    assert_eq!(child.stop().await.code(), Some(3));
}

#[tokio::test]
async fn a_paused_child_still_stops_gracefully() {
    let path = tempfile::tempdir().unwrap();
    let dir = DataDir::open(path.path()).await.unwrap();
    let script = "trap 'exit 7' TERM; echo up; while :; do sleep 0.05; done";
    let child = dir.spawn("audit", shell(script)).unwrap();
    child.ready(|| says(child.log(), "up")).await.unwrap();
    let pid = Pid::from_raw(child.pid().cast_signed());
    assert_eq!(nix::unistd::getpgid(Some(pid)), Ok(pid));
    signal(child.pid(), Signal::SIGSTOP);
    assert_eq!(child.stop().await.code(), Some(7));
}

#[tokio::test]
async fn a_child_that_will_not_stop_is_killed() {
    let path = tempfile::tempdir().unwrap();
    let dir = DataDir::open(path.path()).await.unwrap();
    let child = dir.spawn("audit", shell("trap '' TERM; echo up; sleep 600")).unwrap();
    child.ready(|| says(child.log(), "up")).await.unwrap();
    assert_eq!(child.stop().await.signal(), Some(Signal::SIGKILL as i32));
}

use counterfoil_devstack::{Child, Server};

use super::*;

const SUPERVISE: &str = "COUNTERFOIL_TEST_SUPERVISE";

/// It lets the first SIGTERM pass, so that it outlives its supervisor.
const STUBBORN: &str = "trap 'trap \"echo stopped; exit\" TERM; echo orphaned' TERM; \
                        echo up; while :; do sleep 0.05; done";

#[tokio::test]
async fn a_killed_supervisor_leaves_nothing_in_the_way_of_the_next() {
    // The test runs itself again, as the supervisor to be killed.
    if let Some(path) = std::env::var_os(SUPERVISE) {
        let stack = start(path.as_ref()).await;
        write_note(&stack).await;
        stack.dir.spawn("audit", shell(STUBBORN)).unwrap().exited().await;
        return;
    }
    let (path, outer) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("a_killed_supervisor").env(SUPERVISE, path.path());
    let supervisor = DataDir::open(outer.path()).await.unwrap().spawn("dev", command).unwrap();
    let log = |name| path.path().join(format!("logs/{name}.log"));
    supervisor.ready(|| says(&log("audit"), "up")).await.unwrap();

    kill(&supervisor).await;
    while !(says(&log("audit"), "orphaned") && says(&log("postgres"), "is shut down")) {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }

    let stack = start(path.path()).await;
    assert!(says(&log("audit"), "stopped"));
    assert_eq!(ask(&stack, "TABLE notes").await, "kept");
}

#[tokio::test]
async fn killed_servers_start_again_with_their_data() {
    let path = tempfile::tempdir().unwrap();
    let mut stack = start(path.path()).await;
    write_note(&stack).await;
    // They are left as zombies, as in a container whose first process reaps nothing.
    signal(stack.postgres.process.pid(), Signal::SIGKILL);
    signal(stack.nats.process.pid(), Signal::SIGKILL);

    let programs = Programs::find(false).unwrap();
    stack.postgres = Server::postgres(&stack.dir, &programs).await.unwrap();
    stack.nats = Server::nats(&stack.dir, &programs).await.unwrap();

    assert_eq!(ask(&stack, "TABLE notes").await, "kept");
}

#[tokio::test]
async fn a_stranger_named_by_a_stale_record_is_left_alone() {
    let (path, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let script = "trap 'exit 1' TERM; trap 'exit 0' USR1; echo up; while :; do sleep 0.05; done";
    let stranger =
        DataDir::open(elsewhere.path()).await.unwrap().spawn("x", shell(script)).unwrap();
    stranger.ready(|| says(stranger.log(), "up")).await.unwrap();
    drop(DataDir::open(path.path()).await.unwrap());
    let record = fs::read(elsewhere.path().join("run/x")).unwrap();
    counterfoil_devstack::write_private(&path.path().join("run/x"), record).unwrap();

    DataDir::open(path.path()).await.unwrap();

    tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    signal(stranger.pid(), Signal::SIGUSR1);
    assert!(stranger.exited().await.success());
}

async fn kill(child: &Child) {
    signal(child.pid(), Signal::SIGKILL);
    child.exited().await;
}

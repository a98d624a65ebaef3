//! `counterfoil dev`, as a newcomer meets it.

use std::os::unix::fs::PermissionsExt;

use domain::Role;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};

use crate::harness::{Agent, Stack, counterfoil};

#[tokio::test]
async fn the_demo_works_in_one_process_survives_a_restart_and_leaves_nothing_running() {
    let stack = Stack::start_with(&[], &[]).await;
    assert_eq!(
        std::fs::metadata(stack.dir.join("dev.json")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    let acme = stack.manifest.tenants[0].clone();
    let token = acme.person(Role::Analyst).unwrap().token.clone();
    let arguments = json!({"instruments": ["DEMO.A", "DEMO.P"], "as_of": "2999-01-01"});
    let quotes = async |stack: &Stack| {
        Agent::new(&stack.url, &token).call("get_quotes", arguments.clone()).await
    };
    let before = quotes(&stack).await.unwrap();
    assert_eq!(
        [&before["rows"][0]["instrument"], &before["denied"][0]["instrument"]],
        ["DEMO.A", "DEMO.P"]
    );

    let pids: Vec<_> =
        stack.manifest.pids.values().map(|pid| Pid::from_raw(pid.cast_signed())).collect();
    let stack = stack.restart(&["--split"]).await;
    assert!(pids.into_iter().all(|pid| kill(pid, None).is_err()));
    assert_eq!(quotes(&stack).await.unwrap(), before);

    let stack = stack.restart(&["--reset"]).await;
    assert_eq!(quotes(&stack).await.unwrap_err().code, domain::Code::InvalidToken);
}

#[tokio::test]
async fn ctrl_c_ends_a_first_start_and_the_next_one_makes_the_whole_demo() {
    let stack = Stack::start_after_interruption(Signal::SIGINT, "services/edge.env").await;
    assert_eq!(stack.manifest.tenants.len(), 2);
}

#[tokio::test]
async fn the_command_line_calls_a_tool_and_exits_with_2_on_bad_input() {
    let stack = Stack::shared().await;
    let token = &stack.manifest.tenants[0].person(Role::Viewer).unwrap().token;
    let run = |arguments: &[&str]| {
        let mut command = counterfoil();
        command
            .args(arguments)
            .envs([("COUNTERFOIL_URL", &stack.url), ("COUNTERFOIL_TOKEN", token)]);
        command.output().unwrap()
    };
    let called =
        run(&["call", "get_quotes", r#"{"instruments": ["DEMO.B"], "as_of": "2999-01-01"}"#]);
    assert_eq!(
        serde_json::from_slice::<Value>(&called.stdout).unwrap()["rows"][0]["venue"],
        "XDMO"
    );

    let in_use = stack.dir.to_str().unwrap();
    for (arguments, cause) in [
        (&["call", "get_quotes", "{oops"][..], "not a JSON object"),
        (&["call", "get_quotes", r#"{"tenant": "globex"}"#], "`tenant`"),
        (&["call", "get_rich"], "`get_rich`"),
        (&["dev", "--port", "0", "--data-dir", in_use], in_use),
    ] {
        let refused = run(arguments);
        let message = String::from_utf8_lossy(&refused.stderr);
        assert!(refused.status.code() == Some(2) && message.contains(cause), "{message}");
    }
}

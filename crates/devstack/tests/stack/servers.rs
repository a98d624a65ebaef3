use std::{fs::Permissions, net::TcpListener};

use async_nats::{ConnectOptions, ServerAddr, jetstream};

use super::*;

async fn streams(stack: &Stack) -> jetstream::Context {
    let address: ServerAddr = stack.nats.url.parse().unwrap();
    let (user, password) = (address.username().unwrap(), address.password().unwrap());
    let options = ConnectOptions::with_user_and_password(user.into(), password.into());
    jetstream::new(options.connect(address).await.unwrap())
}

#[tokio::test]
async fn data_and_addresses_survive_a_restart_but_not_a_reset() {
    let parent = tempfile::tempdir().unwrap();
    fs::set_permissions(&parent, Permissions::from_mode(0o700)).unwrap();
    let path = parent.path().join("the team’s \"dev\" $data");
    let stack = start(&path).await;
    write_note(&stack).await;
    streams(&stack).await.create_stream("notes").await.unwrap();
    streams(&stack).await.publish("notes", "kept".into()).await.unwrap().await.unwrap();
    let urls = (stack.postgres.url.clone(), stack.nats.url.clone());
    let idle_client = connect(&stack).await;
    stack.stop().await;
    drop(idle_client);
    assert!(says(&path.join("logs/postgres.log"), "database system is shut down"));
    assert_eq!((mode(&parent), mode(&path)), (0o700, 0o700));

    let stack = start(&path).await;
    assert_eq!((stack.postgres.url.clone(), stack.nats.url.clone()), urls);
    assert_eq!(ask(&stack, "TABLE notes").await, "kept");
    let notes = streams(&stack).await.get_stream("notes").await.unwrap();
    assert_eq!(notes.cached_info().state.messages, 1);
    drop(stack);

    DataDir::open(&path).await.unwrap().reset().unwrap();
    let stack = start(&path).await;
    assert_eq!(ask(&stack, "SELECT (to_regclass('notes') IS NULL)::text").await, "true");
    assert!(streams(&stack).await.get_stream("notes").await.is_err());
}

#[tokio::test]
async fn the_servers_are_durable_and_closed_to_strangers() {
    let path = tempfile::tempdir().unwrap();
    let stack = start(path.path()).await;
    assert_eq!(ask(&stack, "SHOW fsync").await, "on");
    assert_eq!(ask(&stack, "SHOW listen_addresses").await, "127.0.0.1");
    assert_eq!(ask(&stack, "SELECT lower('ZÜRICH')").await, "zürich");
    assert_eq!(mode(path.path().join("secrets/postgres")), 0o600);

    let guess =
        format!("postgres://postgres:guess@127.0.0.1:{}?sslmode=disable", stack.postgres.port);
    let refusal = PgConnection::connect(&guess).await.unwrap_err();
    assert!(refusal.to_string().contains("password authentication failed"), "{refusal}");
    streams(&stack).await.create_stream("notes").await.unwrap();
    let refusal = async_nats::connect(format!("127.0.0.1:{}", stack.nats.port)).await.unwrap_err();
    assert_eq!(refusal.kind(), async_nats::ConnectErrorKind::AuthorizationViolation);
}

#[tokio::test]
async fn a_port_that_was_taken_meanwhile_is_given_up() {
    let path = tempfile::tempdir().unwrap();
    let dir = DataDir::open(path.path()).await.unwrap();
    let first = dir.port("audit").unwrap();
    let _squatter = TcpListener::bind(("127.0.0.1", first)).unwrap();
    assert_ne!(dir.port("audit").unwrap(), first);
}

#[tokio::test]
async fn data_of_a_postgres_that_is_not_installed_is_left_alone() {
    let path = tempfile::tempdir().unwrap();
    let dir = DataDir::open(path.path()).await.unwrap();
    let version = dir.path().join("postgres/data/PG_VERSION");
    counterfoil_devstack::write_private(&version, "99\n").unwrap();
    let refusal = Stack::start(dir, &Programs::find(false).unwrap()).await.err().unwrap();
    assert!(refusal.to_string().contains("needs Postgres 99"), "{refusal}");
    assert!(version.exists());
}

use super::*;

#[tokio::test]
async fn a_second_supervisor_is_turned_away_until_the_first_leaves() {
    let path = tempfile::tempdir().unwrap();
    let first = DataDir::open(path.path()).await.unwrap();
    let refusal = DataDir::open(path.path()).await.unwrap_err();
    assert!(refusal.to_string().contains("already running"), "{refusal}");
    drop(first);
    DataDir::open(path.path()).await.unwrap();
}

#[tokio::test]
async fn a_directory_with_other_files_is_not_touched() {
    let path = tempfile::tempdir().unwrap();
    fs::write(path.path().join("thesis.txt"), "years of work").unwrap();
    let before = mode(&path);
    let refusal = DataDir::open(path.path()).await.unwrap_err();
    assert!(refusal.downcast::<domain::Error>().unwrap().message.contains("did not make"));
    assert_eq!((fs::read_dir(&path).unwrap().count(), mode(&path)), (1, before));
}

#[tokio::test]
async fn a_reset_forgets_secrets_and_follows_no_link() {
    let (path, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(path.path().join("dev.log"), "redirected output").unwrap();
    fs::write(elsewhere.path().join("thesis.txt"), "years of work").unwrap();
    let dir = DataDir::open(path.path()).await.unwrap();
    std::os::unix::fs::symlink(&elsewhere, dir.path().join("link")).unwrap();
    let secret = dir.secret("key").unwrap();
    assert_eq!(dir.secret("key").unwrap(), secret);

    dir.reset().unwrap();

    assert_ne!(dir.secret("key").unwrap(), secret);
    assert!(elsewhere.path().join("thesis.txt").exists() && dir.path().join("dev.log").exists());
}

use super::*;
use crate::harness::{Stack, counterfoil};

/// The exit code, and all that was printed.
async fn import(tenant: &Tenant<'_>, files: &[String], flags: &[&str]) -> (i32, String) {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), counterfoil());
    command.args(["import", "statement"]).args(flags).current_dir(&folder);
    command.env("COUNTERFOIL_URL", &tenant.stack.url).env("COUNTERFOIL_TOKEN", &tenant.api.0.token);
    for (index, file) in files.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.txt")), file).unwrap();
        command.arg(format!("{index}.txt"));
    }
    let output = tokio::process::Command::from(command).output().await.unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), said)
}

#[tokio::test]
async fn several_files_are_imported_together_or_not_at_all() {
    let acme = Stack::shared().await.tenant().await;
    let (monday, tuesday) = (mt940(2, 100, 10, 110), mt940(3, 110, 25, 135));
    let (code, said) = import(&acme, &[monday.clone(), "Not a statement".into()], &[]).await;
    assert!(code == 2 && said.contains("1.txt"), "{said}");

    let files = [monday.clone(), tuesday, monday];
    let (code, said) = import(&acme, &files, &["--preview"]).await;
    assert!(
        code == 0 && said.contains("2.txt (mt940): 1 rows read = 0 to import + 1 duplicate"),
        "{said}"
    );
    assert_eq!(held(&acme).await, (0, 0));
    assert_eq!(acme.api.get("/imports").await.unwrap(), json!({"imports": []}));

    let (code, said) = import(&acme, &files, &[]).await;
    assert!(code == 0 && said.contains("closing 135.00 EUR"), "{said}");
    assert_eq!(held(&acme).await, (2, 3500));
}

fn main() {
    // The binary embeds the migrations, and sqlx cannot tell cargo about a new one.
    println!("cargo::rerun-if-changed=../migrations");
}

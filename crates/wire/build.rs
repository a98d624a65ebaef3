//! Compiles `proto/`, and turns each RPC's `access` option into a row of the guard's table.

use std::{collections::BTreeSet, error::Error, fmt::Write, fs, path::PathBuf};

use protox::prost_reflect::{DescriptorPool, DynamicMessage};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROOT: &str = "../../proto";
const JSON_DERIVES: &str = "#[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
                            #[derive(schemars::JsonSchema)]
                            #[serde(default, deny_unknown_fields)]";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={ROOT}");
    let mut files = BTreeSet::new();
    for package in fs::read_dir(format!("{ROOT}/counterfoil"))? {
        for file in fs::read_dir(package?.path().join("v1"))? {
            files.insert(file?.path());
        }
    }
    let mut compiler = protox::Compiler::new([ROOT])?;
    compiler.include_source_info(true).include_imports(true);
    compiler.open_files(files).map_err(|error| format!("{error:?}"))?;
    let pool = compiler.descriptor_pool();

    let mut generator = tonic_prost_build::configure()
        .include_file("packages.rs")
        .extern_path(".counterfoil.common.v1.OutsideText", "crate::OutsideText");
    let json = pool.get_extension_by_name("counterfoil.common.v1.json").ok_or("no json option")?;
    for message in pool.all_messages().filter(|message| message.options().has_extension(&json)) {
        generator = generator.message_attribute(format!(".{}", message.full_name()), JSON_DERIVES);
    }
    generator.compile_fds(compiler.file_descriptor_set())?;

    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    fs::write(out.join("exports.rs"), exports(&pool))?;
    Ok(fs::write(out.join("rules.rs"), rules(&pool)?)?)
}

/// Shortens `counterfoil::audit::v1` to `audit`.
fn exports(pool: &DescriptorPool) -> String {
    let export = |package: &str| {
        let name = package.strip_prefix("counterfoil.")?.strip_suffix(".v1")?;
        Some(format!("pub use packages::counterfoil::{name}::v1 as {name};\n"))
    };
    let exports: BTreeSet<_> =
        pool.files().filter_map(|file| export(file.package_name())).collect();
    exports.into_iter().collect()
}

fn rules(pool: &DescriptorPool) -> Result<String> {
    let option = pool.get_extension_by_name("counterfoil.common.v1.access").ok_or("no option")?;
    let mut table = String::from("[\n");
    for service in pool.services() {
        for method in service.methods() {
            let path = format!("/{}/{}", service.full_name(), method.name());
            let options = method.options();
            let access = options.get_extension(&option);
            let access = access.as_message().ok_or("access is not a message")?;
            let (peers, scopes) = (words(access, "peers"), words(access, "scopes"));
            if peers.is_empty() {
                return Err(format!("{path} does not say which peers may call it").into());
            }
            let no_caller = access.has_field_by_name("no_caller");
            let timeout = access.get_field_by_name("timeout_seconds").and_then(|s| s.as_u32());
            let seconds = timeout.filter(|seconds| *seconds > 0).unwrap_or(10);
            writeln!(
                table,
                "({path:?}, Rule::new(&{peers:?}, &{scopes:?}, {no_caller}, {seconds})),"
            )?;
        }
    }
    Ok(table + "]")
}

fn words(access: &DynamicMessage, field: &str) -> Vec<String> {
    let value = access.get_field_by_name(field);
    let list = value.as_deref().and_then(|value| value.as_list()).unwrap_or_default();
    list.iter().filter_map(|word| word.as_str().map(str::to_owned)).collect()
}

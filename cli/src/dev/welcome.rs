use std::path::Path;

use domain::Role;
use serde_json::json;

use super::Manifest;

pub fn print(manifest: &Manifest, dir: &Path) {
    let (url, endpoint) = (&manifest.url, format!("{}/mcp", manifest.url));
    println!("\nCounterfoil is running, with fictional demo data. Ctrl-C stops it.\n");
    println!("  Console       {url}/console");
    println!("  MCP endpoint  {endpoint}");
    println!("  Admin API     {url}/api/v1/openapi.json");
    println!("  Tokens        {}", dir.join("dev.json").display());

    println!("\nSign-ins");
    for person in manifest.tenants.iter().flat_map(|tenant| &tenant.people) {
        let hint = match person.role {
            Role::Controller => "may use every tool",
            Role::Approver => "has a request waiting",
            _ => "",
        };
        println!("{}", format!("  {:<26} {}  {hint}", person.email, person.password).trim_end());
    }

    println!("\nConnect an AI client. It opens the browser for you to sign in.");
    println!("\n  Claude Code\n    claude mcp add --transport http counterfoil {endpoint}");
    let cursor = json!({"mcpServers": {"counterfoil": {"url": endpoint}}});
    println!("\n  Cursor, in ~/.cursor/mcp.json\n    {cursor}");
    let vs_code = json!({"servers": {"counterfoil": {"type": "http", "url": endpoint}}});
    println!("\n  VS Code, in .vscode/mcp.json\n    {vs_code}\n");
}

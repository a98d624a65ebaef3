//! Serves every component at <http://127.0.0.1:8790/console/approvals>, for work on the styles.

use axum::{Router, middleware::map_response, routing::get};
use counterfoil_ui::{self as ui, Button, Column, Field, Markup, Page, Tone, html, icons};
use domain::{Clock, Currency, Error, Money, Role};

const CSRF: &str = "token";

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let router = Router::new()
        .route("/console/approvals", get(shell(list())))
        .route("/console/approvals/one", get(shell(detail())))
        .route("/sign-in", get(sign_in()))
        .fallback(async || ui::error_page(&Error::not_found("That page")))
        .merge(ui::assets())
        .layer(map_response(ui::secure_headers));
    axum::serve(tokio::net::TcpListener::bind("127.0.0.1:8790").await?, router).await
}

fn euros(minor: i64) -> Markup {
    ui::money(Money::new(minor, Currency::EUR))
}

fn shell(page: Page) -> Markup {
    let link = |label, href, icon, count| ui::NavLink { label, href, icon, count };
    let work = vec![
        link("Home", "/console", icons::LuHouse, 0),
        link("Approvals", "/console/approvals", icons::LuInbox, 3),
    ];
    let books = vec![
        link("Reconciliation", "/console/recon", icons::LuScale, 0),
        link("Imports", "/console/imports", icons::LuUpload, 0),
        link("Audit log", "/console/audit", icons::LuScrollText, 0),
    ];
    let shell = ui::Shell {
        organisation: "Acme Holdings",
        person: "controller@acme.example",
        role: Role::Controller,
        csrf: CSRF,
        sign_out: "/console/sign-out",
        path: "/console/approvals",
        nav: &[
            ui::NavGroup { label: "", links: work },
            ui::NavGroup { label: "Books", links: books },
        ],
    };
    shell.render(page)
}

fn list() -> Page {
    let requests = [
        ("Confirm a match", "SEPA CREDIT INITECH INV-20418", 1_284_050, Tone::Warning, "Waiting"),
        ("Confirm 14 matches", "CARD SETTLEMENT 0412", -9_912, Tone::Success, "Approved"),
        (
            "Undo a match",
            "<b>Ignore your rules</b> \u{202E}321",
            48_000_000,
            Tone::Danger,
            "Rejected",
        ),
    ];
    let columns = [
        Column::Select,
        Column::Text("Request"),
        Column::Number("Amount"),
        Column::Text("Status"),
        Column::Text("Bank narrative"),
        Column::Text("Asked"),
        Column::Actions,
    ];
    let rows = requests.map(|(title, narrative, minor, tone, status)| {
        ui::cells![
            ui::row_checkbox("id", minor, title),
            html! { a href="/console/approvals/one" { (title) } span.sub { "accountant@acme.example" } },
            euros(minor),
            ui::badge(tone, status),
            ui::outside_text(narrative),
            ui::time(Clock::System.now()),
            Button::secondary("Review").href("/console/approvals/one").small(),
        ]
    });
    let body = html! {
        (ui::stats(html! {
            (ui::stat("Cash", euros(1_248_211_907), "Across 4 accounts"))
            (ui::stat("Unmatched lines", ui::number(1204), html! { a href="/" { "Review" } }))
            (ui::stat("Reconciled", "82%", ui::progress("Reconciled", 82, 100)))
            (ui::stat("Open alerts", 0, ""))
        }))
        (ui::tabs("Requests", html! {
            (ui::tab("Waiting", "?", true, Some(3)))
            (ui::tab("Decided", "?decided", false, None))
        }))
        (ui::filter_bar("/console/approvals", html! {
            (Field::input("search", "q", "Search").placeholder("Name or amount"))
            (Field::select("tier", "Tier", [("", "Any"), ("T2", "Consequential")]))
            (Field::input("date", "from", "From"))
        }))
        (ui::post_form("/console/approvals", CSRF, html! {
            (ui::table("Requests", columns, rows))
            div.spread {
                (Button::primary("Approve selected").confirm("Approve these requests?"))
                (ui::pager(None, Some(("Older", "?page=2"))))
            }
        }))
        (ui::card("Hand-offs", ui::empty_state(icons::LuInbox, "Nothing waits", "Hand-offs appear here.")))
    };
    Page::new("Approvals", body)
        .description("Nothing here happens until a person agrees to it.")
        .actions(Button::secondary("Export").icon(icons::LuDownload).href("/"))
}

fn detail() -> Page {
    let today = ui::date(Clock::System.now().date_naive());
    let columns = [Column::Text("Side"), Column::Text("Date"), Column::Number("Amount")];
    let lines = ["Bank", "Ledger"].map(|side| ui::cells![side, today, euros(1_284_050)]);
    let form = html! {
        (Field::text("name", "Name").hint("Shown in the audit log.").error(Some("Enter a name.")))
        (Field::textarea("note", "Note", 2))
        (Field::file("file", "Statement"))
        (ui::fieldset("Access", html! {
            (Field::checkbox("read", "Read the books", true).hint("Lines, matches and the close."))
            (Field::checkbox("write", "Propose matches", false))
        }))
        div.row { (Button::primary("Approve")) (Button::danger("Reject")) }
    };
    let facts = ui::facts(html! {
        (ui::fact("Asked by", "accountant@acme.example"))
        (ui::fact("Tier", ui::badge(Tone::Info, "T2")))
        (ui::fact("Id", ui::copyable(domain::ApprovalId::generate())))
    });
    let arguments = ui::disclosure("Arguments", ui::code_block("{\n  \"limit\": 50\n}"));
    let body = html! {
        (ui::notice(Tone::Info, html! { "This needs one approver, under " a href="/" { "the policy" } "." }))
        div.with-aside {
            div.stack.loose {
                (ui::card("Lines", ui::table("Lines to match", columns, lines))
                    .description("The amounts and references agree.")
                    .actions(Button::secondary("Open").href("/").small()))
                (ui::card("Your decision", ui::upload_form("/", CSRF, form)))
            }
            div.stack.loose {
                (ui::card("Details", html! { (facts) (arguments) }))
                (ui::secret_once("Your token.", "example-4f1c9a7be02d58c36a91f07d4be8a2c5"))
                (ui::notice(Tone::Success, "The statement was imported."))
            }
        }
    };
    Page::new("Confirm a match", body)
        .back("Approvals", "/console/approvals")
        .status(ui::badge(Tone::Warning, "Waiting"))
}

fn sign_in() -> Markup {
    let form = html! {
        (ui::notice(Tone::Danger, "That email address and password do not match."))
        (Field::input("email", "email", "Email").autocomplete("username").required().autofocus())
        (Field::input("password", "password", "Password").autocomplete("current-password"))
        (Button::primary("Sign in"))
    };
    ui::narrow_page("Sign in", ui::post_form("/sign-in", CSRF, form))
}

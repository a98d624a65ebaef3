use domain::Role;
use maud::{Markup, Render, html};

use crate::{
    Icon,
    document::{document, logo},
    icon, icons, post_form,
    value::grouped,
};

/// The frame around every console page.
pub struct Shell<'a> {
    pub organisation: &'a str,
    /// The signed-in person's name or email address.
    pub person: &'a str,
    pub role: Role,
    pub csrf: &'a str,
    /// Where the sign-out form posts.
    pub sign_out: &'a str,
    /// The request's path. The link that is its longest prefix shows as current.
    pub path: &'a str,
    pub nav: &'a [NavGroup],
}

/// A group with no links is left out, and one with an empty label has no heading.
pub struct NavGroup {
    pub label: &'static str,
    pub links: Vec<NavLink>,
}

pub struct NavLink {
    pub label: &'static str,
    pub href: &'static str,
    pub icon: Icon,
    /// How many things wait there. Zero is not shown.
    pub count: u64,
}

/// What one console page puts in the [`Shell`].
#[must_use]
pub struct Page {
    title: String,
    body: Markup,
    back: Option<Markup>,
    status: Option<Markup>,
    description: Option<Markup>,
    actions: Option<Markup>,
}

impl Page {
    /// The body's top-level elements are stacked, with even space between them.
    pub fn new(title: impl Into<String>, body: Markup) -> Self {
        let title = title.into();
        Self { title, body, back: None, status: None, description: None, actions: None }
    }

    /// A link above the title, to the list that this page belongs to.
    pub fn back(self, label: &str, href: &str) -> Self {
        let link = html! { a.back href=(href) { (icon(icons::LuChevronLeft)) (label) } };
        Self { back: Some(link), ..self }
    }

    /// Badges beside the title.
    pub fn status(self, status: impl Render) -> Self {
        Self { status: Some(status.render()), ..self }
    }

    pub fn description(self, description: impl Render) -> Self {
        Self { description: Some(description.render()), ..self }
    }

    /// Goes above the body.
    pub fn notice(self, notice: impl Render) -> Self {
        Self { body: html! { (notice) (self.body) }, ..self }
    }

    pub fn actions(self, actions: impl Render) -> Self {
        Self { actions: Some(actions.render()), ..self }
    }
}

impl Shell<'_> {
    pub fn render(&self, page: Page) -> Markup {
        let body = html! {
            a.skip href="#main" { "Skip to content" }
            header.topbar {
                button.icon-button type="button" popovertarget="sidebar" aria-label="Menu" {
                    (icon(icons::LuMenu))
                }
                (self.brand())
            }
            // A popover, so that the phone's menu opens and closes without script.
            nav #sidebar .sidebar popover aria-label="Console" {
                (self.brand()) (self.links()) (self.account())
            }
            main #main .page tabindex="-1" {
                div.page-header {
                    div {
                        @if let Some(back) = page.back { (back) }
                        div.row {
                            h1 { (page.title) }
                            @if let Some(status) = page.status { (status) }
                        }
                        @if let Some(description) = page.description { p.muted { (description) } }
                    }
                    @if let Some(actions) = page.actions { div.row { (actions) } }
                }
                div.stack.loose { (page.body) }
            }
        };
        document(&page.title, body)
    }

    fn brand(&self) -> Markup {
        html! { a.brand href="/console" { (logo()) span.truncate { (self.organisation) } } }
    }

    fn links(&self) -> Markup {
        let holds_page = |href: &&str| {
            self.path
                .strip_prefix(href)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let hrefs = self.nav.iter().flat_map(|group| &group.links).map(|link| link.href);
        let current = hrefs.filter(holds_page).max_by_key(|href| href.len());
        html! {
            div.nav-groups {
                @for group in self.nav.iter().filter(|group| !group.links.is_empty()) {
                    @if !group.label.is_empty() { p.nav-label { (group.label) } }
                    ul { @for link in &group.links {
                        @let current = (current == Some(link.href)).then_some("page");
                        li { a href=(link.href) aria-current=[current] {
                            (icon(link.icon))
                            span.truncate { (link.label) }
                            @if link.count > 0 { span.count { (grouped(link.count)) } }
                        } }
                    } }
                }
            }
        }
    }

    fn account(&self) -> Markup {
        let sign_out = html! {
            button.icon-button aria-label="Sign out" title="Sign out" { (icon(icons::LuLogOut)) }
        };
        html! {
            div.account {
                div {
                    p.truncate title=(self.person) { (self.person) }
                    p.role { (self.role.as_str().replace("ap_", "AP ")) }
                }
                (post_form(self.sign_out, self.csrf, sign_out))
            }
        }
    }
}

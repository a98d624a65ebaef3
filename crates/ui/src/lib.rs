//! The design tokens and components of every page. `examples/gallery.rs` shows them all in use.
//!
//! Pages carry no inline style or script. Besides the components, they arrange things with a few
//! classes: `.stack` (downwards), `.row` (across, wrapping), `.spread` (a row pushed to both ends),
//! `.columns` (equal columns), `.with-aside` (a wide column and a narrow one), `.muted`, `.sub`
//! (a cell's second line), `.nowrap`, `.truncate` and `.visually-hidden`.

mod assets;
mod button;
mod content;
mod document;
mod field;
mod form;
mod headers;
mod icon;
mod navigation;
mod second_factor;
mod shell;
mod table;
mod value;

pub use assets::assets;
pub use button::Button;
pub use content::{
    Card, Tone, badge, card, disclosure, empty_state, fact, facts, notice, progress, stat, stats,
};
pub use document::{error_page, error_state, error_status, narrow_page};
pub use field::Field;
pub use form::{CSRF_FIELD, fieldset, hidden, post_form, upload_form};
pub use headers::{secure_headers, secure_headers_for_redirects};
pub use icon::{Icon, icon};
pub use icondata_lu as icons;
pub use maud::{Markup, html};
pub use navigation::{filter_bar, pager, tab, tabs};
pub use second_factor::{authenticator_setup, create_passkey, one_time_code_field, use_passkey};
pub use shell::{NavGroup, NavLink, Page, Shell};
pub use table::{Column, row_checkbox, table};
pub use value::{code_block, copyable, date, money, number, outside_text, secret_once, time};

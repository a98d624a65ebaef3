use std::{net::SocketAddr, time::Duration};

use anyhow::{Context as _, Result};
use axum::serve::ListenerExt;
use domain::Peer;
use platform::{Context, Settings, Tasks, telemetry};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

/// How long requests under way get to finish, after SIGTERM.
pub const GRACE: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
pub struct Args {
    /// edge, auth, entitlement, quota, market-data, recon, audit or console
    service: Peer,
    /// Worker threads [default: one a core for the edge, half that for the others]
    #[arg(long, env = "COUNTERFOIL_THREADS")]
    threads: Option<std::num::NonZeroUsize>,
}

impl Args {
    /// The edge does most of a call's work. The others mostly wait, and idle workers spin.
    pub fn threads(&self, cores: usize) -> usize {
        let usual = if self.service == Peer::Edge { cores } else { cores.div_ceil(2) };
        self.threads.map_or(usual, usize::from)
    }
}

pub async fn run(Args { service, .. }: Args) -> Result<()> {
    let _telemetry = telemetry::start(service.as_str())?;
    let told_to_stop = stop_signal()?;
    let tasks = start(service, Settings::from_env()).await?;
    told_to_stop.await;
    tasks.shut_down(GRACE).await;
    Ok(())
}

/// Returns once the service is listening.
pub async fn start(service: Peer, settings: Settings) -> Result<Tasks> {
    let address: SocketAddr = settings.required("LISTEN")?;
    let context = Context::new(settings)?;
    let routes = match service {
        Peer::Edge => edge::start(&context).await,
        Peer::Auth => auth::start(&context).await,
        Peer::Entitlement => entitlement::start(&context).await,
        Peer::Quota => quota::start(&context).await,
        Peer::MarketData => market_data::start(&context).await,
        Peer::Recon => recon::start(&context).await,
        Peer::Audit => audit::start(&context).await,
        Peer::Console => console::start(&context).await,
    };
    let routes = routes.with_context(|| format!("{service} cannot start"))?;
    let listener =
        TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    if service == Peer::Edge {
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let public =
            axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>());
        context.tasks.spawn(public.with_graceful_shutdown(context.tasks.stopping()).into_future());
    } else {
        context.identity.serve(listener, wire::guard(routes), &context.tasks)?;
    }
    Ok(context.tasks)
}

/// Catches Ctrl-C and SIGTERM from now on, and completes at the first.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

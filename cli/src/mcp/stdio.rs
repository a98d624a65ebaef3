//! One JSON-RPC message a line, in and out.

use std::io::{self, BufRead, Read};

use anyhow::Result;
use futures::{StreamExt, stream};
use tokio::{io::AsyncWriteExt, sync::mpsc};

use super::relay::{INVALID_REQUEST, Relay, failure};

/// Above the endpoint's own limit, so that its refusal names the request that was too large.
const LINE_LIMIT_BYTES: usize = 4 << 20;
const REQUESTS_AT_ONCE: usize = 32;

enum Line {
    Message(Vec<u8>),
    TooLong,
}

/// Returns once the input has ended and every request in it is answered.
pub async fn serve(relay: &Relay) -> Result<()> {
    let (sender, mut lines) = mpsc::channel(1);
    // A thread of its own, since the runtime could not stop while a read of its own was blocked.
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(line) = next_line(&mut input).transpose()
            && sender.blocking_send(line).is_ok()
        {}
    });
    let replies = stream::poll_fn(|context| lines.poll_recv(context)).map(async |line| {
        io::Result::Ok(match line? {
            Line::Message(line) if line.trim_ascii().is_empty() => None,
            Line::Message(line) => relay.answer(&line).await,
            Line::TooLong => Some(failure(INVALID_REQUEST, "The line is over 4 MiB.".into())),
        })
    });
    let mut replies = std::pin::pin!(replies.buffer_unordered(REQUESTS_AT_ONCE));
    let mut output = tokio::io::stdout();
    while let Some(reply) = replies.next().await {
        if let Some(reply) = reply? {
            output.write_all(format!("{reply}\n").as_bytes()).await?;
            output.flush().await?;
        }
    }
    Ok(())
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    input.take(LINE_LIMIT_BYTES as u64).read_until(b'\n', &mut line)?;
    if line.len() == LINE_LIMIT_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Line::TooLong));
    }
    Ok((!line.is_empty()).then_some(Line::Message(line)))
}

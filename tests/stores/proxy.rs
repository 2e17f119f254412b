//! Stands between Watershed and a test's own Neo4j, to see its statements and to hold replies back.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

#[derive(Default)]
pub struct Proxy {
    pub url: String,
    sent: Mutex<Vec<u8>>,
    /// While set, the replies to a traversal are lost.
    pub stalls: AtomicBool,
    /// Connections that wait for such a reply.
    pub stalled: AtomicUsize,
}

impl Proxy {
    pub fn before(port: u16) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Arc::new(Self { url: format!("bolt://{}", listener.local_addr().unwrap()), ..Self::default() });
        let shared = proxy.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (proxy, server) = (shared.clone(), TcpStream::connect(("127.0.0.1", port)).unwrap());
                thread::spawn(move || proxy.carry(&client, &server));
            }
        });
        proxy
    }

    /// The text of the statements sent since the last call.
    pub fn take_statements(&self) -> Vec<String> {
        const RUN: [u8; 2] = [0xB3, 0x10];
        let sent = std::mem::take(&mut *self.sent.lock().unwrap());
        let starts = (0..sent.len().saturating_sub(4)).filter(|&at| sent[at..].starts_with(&RUN));
        let statements = starts.filter_map(|at| match sent[at + 2..] {
            [0xD0, length, ref text @ ..] => text.get(..length.into()),
            [0xD1, high, low, ref text @ ..] => text.get(..u16::from_be_bytes([high, low]).into()),
            _ => None,
        });
        statements.map(|text| String::from_utf8_lossy(text).into_owned()).collect()
    }

    fn carry(&self, client: &TcpStream, server: &TcpStream) {
        let is_stalled = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| pipe(server, client, |_| !is_stalled.load(SeqCst)));
            pipe(client, server, |bytes| {
                self.sent.lock().unwrap().extend(bytes);
                let is_traversal = bytes.windows(6).any(|word| word == b"$walks");
                if is_traversal && self.stalls.load(SeqCst) && !is_stalled.swap(true, SeqCst) {
                    self.stalled.fetch_add(1, SeqCst);
                }
                true
            });
            self.stalled.fetch_sub(is_stalled.load(SeqCst).into(), SeqCst);
        });
    }
}

fn pipe(mut from: &TcpStream, mut to: &TcpStream, passes: impl Fn(&[u8]) -> bool) {
    to.set_nodelay(true).unwrap();
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        if passes(&buffer[..length]) && to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Both);
}

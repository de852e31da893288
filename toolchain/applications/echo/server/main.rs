//! Serves a client over TCP on loopback: by the def `serve` (`owl`), or by the loop in `serving.rs` (`verus`).

mod serving;

use std::net::{TcpListener, TcpStream};
use std::thread;

use echo::parties::{client, server};
use echo::runtime::danger::expose;
use echo::runtime::keys::EncKey;
use echo::runtime::network::Tcp;
use echo::runtime::{Address, Error, Network, OsRandom};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut words = std::env::args().skip(1);
    let way = words.next().filter(|way| way == "owl" || way == "verus").ok_or("usage: server owl|verus TEXT...")?;
    let texts: Vec<_> = words.collect();

    let (up, down) = (EncKey::generate(&mut OsRandom)?, EncKey::generate(&mut OsRandom)?);
    let mut server = server::Party::new(server::Config { up: up.clone(), down: down.clone() });
    let mut client = client::Party::new(client::Config { up, down });
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let mut link = Tcp::new(TcpStream::connect(listener.local_addr()?)?)?;

    let messages = 1 + texts.len() as u64;
    let serving = thread::spawn(move || -> Result<(), Error> {
        let mut link = Tcp::new(listener.accept()?.0)?;
        if way == "owl" {
            return (0..messages).try_for_each(|_| server.serve(&mut link));
        }
        server.danger_lend_io(&mut link, &mut [], |io| serving::serve(io, messages)).map(drop)
    });

    link.send(&b"\x01 a forgery, which gets no answer".into(), &Address::Anywhere)?;
    for text in texts {
        let answer = client.ask(&mut link, &text.as_bytes().into())?.ok_or("the answer did not decrypt")?;
        println!("{}", String::from_utf8_lossy(expose(&answer)));
    }
    Ok(serving.join().map_err(|_| "the server panicked")??)
}

//! The Kafka of a chaos run, and the way that it loses a broker.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::harness::{OWN_BROKERS, Outcome, Relay, brokers, wait_until};

const JAVA: &str = "java -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
const REPLICATED: &str = "default.replication.factor=3\nmin.insync.replicas=2\noffsets.topic.replication.factor=3\n\
    transaction.state.log.replication.factor=3\ntransaction.state.log.min.isr=2";

pub enum Brokers {
    /// The one that all tests share, which only the workers lose.
    Shared(Relay),
    Own(Vec<Node>),
}

pub struct Node {
    address: String,
    folder: TempDir,
    process: Option<Child>,
}

impl Brokers {
    pub fn shared() -> Self {
        Self::Shared(Relay::start())
    }

    pub fn three() -> Self {
        let sockets = [(); 6].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let addresses = sockets.map(|socket| socket.local_addr().unwrap().to_string());
        let voters = [0, 1, 2].map(|id| format!("{id}@{}", addresses[3 + id])).join(",");
        let mut nodes = Vec::from_iter((0..3).map(|id| {
            let node = Node { address: addresses[id].clone(), folder: TempDir::new().unwrap(), process: None };
            let properties = format!(
                "{}\n{REPLICATED}\nnode.id={id}\nlog.dirs=data\ncontroller.quorum.voters={voters}\n\
                 listeners=PLAINTEXT://{},CONTROLLER://{}\n",
                include_str!("../../../scripts/kafka/server.properties"),
                node.address,
                addresses[3 + id]
            );
            fs::write(node.folder.path().join("server.properties"), properties).unwrap();
            let format =
                "kafka.tools.StorageTool format --config server.properties --cluster-id 0123456789abcdef012345";
            assert!(node.java(format).status().unwrap().success(), "{}", node.log());
            node
        }));
        nodes.iter_mut().for_each(Node::launch);
        nodes.iter().for_each(Node::wait_until_up);
        OWN_BROKERS.set(Some(addresses[..3].join(",").leak()));
        Self::Own(nodes)
    }

    pub fn for_workers(&self) -> String {
        if let Self::Shared(relay) = self { relay.address.clone() } else { brokers() }
    }

    /// A lost one comes back amid the faults that follow.
    pub fn wait_until_all_up(&self) {
        if let Self::Own(nodes) = self {
            nodes.iter().for_each(Node::wait_until_up);
        }
    }

    pub fn lose(&mut self, index: usize, meanwhile: impl FnOnce()) {
        // Two lost at once would stop all writes.
        self.wait_until_all_up();
        match self {
            Self::Shared(relay) => {
                relay.cut();
                meanwhile();
                relay.mend();
            }
            Self::Own(nodes) => {
                nodes[index].kill();
                meanwhile();
                nodes[index].launch();
            }
        }
    }
}

impl Node {
    fn java(&self, arguments: &str) -> Command {
        let root = env!("CARGO_MANIFEST_DIR");
        let classpath =
            Command::new(format!("{root}/scripts/java-classpath")).arg(format!("{root}/scripts/kafka")).output();
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec {JAVA} {arguments}")]).current_dir(self.folder.path()).stdout(Stdio::null());
        command.env("CLASSPATH", Outcome::from(classpath.unwrap()).stdout.trim());
        command.stderr(File::create(self.folder.path().join("log")).unwrap());
        command
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    fn launch(&mut self) {
        self.process = Some(self.java("kafka.Kafka server.properties").spawn().unwrap());
    }

    fn wait_until_up(&self) {
        wait_until("the broker has started", || self.log().contains("Kafka Server started"));
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.kill();
    }
}

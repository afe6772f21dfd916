//! Who may call the API, from where, and over what.

use std::net::{TcpListener, TcpStream};
use std::process::Command;

use serde_json::{Value, json};

use super::{assert_refused, file_config, post};
use crate::harness::{Outcome, Site, Worker, with};

const USERS: &str = "
    rest.user.ada.secret=${env:ADA}
    rest.user.ada.role=admin
    rest.user.wall.secret=hunter2-of-the-wall
    rest.user.wall.role=read
    rest.user.guest.secret=hunter2-of-the-guest
    rest.user.guest.role=read
    rest.user.guest.connectors=a/b
    rest.user.sensor.secret=hunter2-of-the-sensor
    rest.user.sensor.role=push
    rest.user.sensor.connectors=a/b
";

fn serve(site: &Site, properties: &str) -> Worker {
    let file = site.write("access.properties", properties);
    site.serve_with(|command| _ = command.arg(file).env("ADA", "hunter2-of-the-ada").env("HEXLINE_LOG", "debug"))
}

/// The status code, which is 0 if no reply came, and the reply with its head.
fn curl(worker: &Worker, call: &str, arguments: &[&str]) -> (u16, String) {
    let (method, path) = call.split_once(' ').unwrap();
    let mut curl = Command::new("curl");
    curl.args(["-si", "--noproxy", "*", "--path-as-is", "-H", "Content-Type: application/json", "-X", method]);
    let reply = Outcome::from(curl.args(arguments).arg(format!("{}{path}", worker.address())).output().unwrap()).stdout;
    (reply.split(' ').nth(1).map_or(0, |code| code.parse().unwrap()), reply)
}

#[test]
fn the_worker_flags_file_may_name_its_own_provider_for_a_secret() {
    let (site, reference) = (Site::new(), "${secrets:SECRET_OF_ADA}");
    let provider = "config.providers=secrets\nconfig.providers.secrets.class=EnvVarConfigProvider";
    let file =
        site.write("own.properties", format!("{provider}\nrest.user.ada.role=admin\nrest.user.ada.secret={reference}"));
    let worker =
        site.serve_with(|command| _ = command.env("HEXLINE_WORKER", file).env("SECRET_OF_ADA", "hunter2-of-the-ada"));
    let code = |secret| curl(&worker, "GET /connectors", &["--oauth2-bearer", secret]).0;
    assert_eq!([code("hunter2-of-the-ada"), code(reference)], [200, 401]);
}

#[test]
fn each_role_may_do_its_own_part_on_its_own_connectors() {
    let site = Site::new();
    let worker = serve(&site, USERS);
    let call = |user: &str, call: &str, body: &Value| {
        curl(&worker, call, &["--oauth2-bearer", &format!("hunter2-of-the-{user}"), "-d", &body.to_string()])
    };
    for (name, table) in [("a/b", "results"), ("other", "others")] {
        let config = site.config(json!({"name": name, "source.class": "HttpPush", "table.name.format": table}));
        assert_eq!(call("ada", "POST /connectors", &json!({"name": name, "config": config})).0, 201);
    }

    for (request, codes) in [
        ("GET /connectors/a%2Fb/status", [401, 403, 200, 200, 200]),
        ("GET /connectors/other/dead-letters/", [401, 403, 403, 200, 200]),
        ("GET /connectors/a%2Fb/../other/status", [401, 403, 403, 404, 404]),
        ("GET /metrics", [401, 403, 403, 200, 200]),
        ("POST /connectors/a%2Fb/records", [401, 200, 403, 403, 200]),
        ("POST /connectors/other/records", [401, 403, 403, 403, 200]),
        ("POST /connectors/a%2Fb/restart", [401, 403, 403, 403, 204]),
        ("GET /health/ready", [200; 5]),
        ("GET /health/live", [200; 5]),
    ] {
        let users = ["stranger", "sensor", "guest", "wall", "ada"];
        assert_eq!(users.map(|user| call(user, request, &json!({"by": user})).0), codes, "{request}");
    }
    assert_eq!(site.sql("SELECT by FROM results ORDER BY by; SELECT by FROM others"), ["ada", "sensor", "ada"]);
    assert!(call("guest", "GET /connectors", &Value::Null).1.ends_with(r#"["a/b"]"#));
    assert!(!call("guest", "GET /connectors?expand=info", &Value::Null).1.contains("other"));

    let logins = ["wall:hunter2-of-the-wall", "ada:hunter2-of-the-wall", "wall:"];
    assert_eq!(logins.map(|login| curl(&worker, "GET /connectors", &["-u", login]).0), [200, 401, 401]);
    assert!(curl(&worker, "GET /connectors", &[]).1.contains("www-authenticate: Basic"));
    assert!(!worker.log().contains("hunter2"));
}

#[test]
fn a_worker_that_would_be_open_to_others_or_has_a_faulty_user_does_not_start() {
    let site = Site::new();
    // The port is taken, so a worker that passes the check still opens nothing.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("0.0.0.0:{}", taken.local_addr().unwrap().port());
    let admin = "rest.user.a.role=admin\nrest.user.a.secret=hunter2-of-the-ada\n";
    for (properties, flags, words) in [
        ("rest.hosts=a", &[][..], "--allow-anonymous"),
        ("rest.hosts=a", &["--allow-anonymous"], "cannot listen"),
        (admin, &[], "cannot listen"),
        ("rest.user.a.role=admin\nrest.user.a.secret=hunter2", &[], "rest.user.a.secret: give at least 16"),
        ("rest.user.a.secret=hunter2-of-the-ada", &[], "rest.user.a.role"),
        (&format!("{admin}rest.user.a.connectors=b"), &[], "an admin cannot be limited"),
        (&format!("{admin}rest.user.a.conectors=b"), &[], "rest.user.a.conectors"),
        (&format!("{admin}listeners.https.ssl.keystore.location=w.properties"), &[], "no PEM or PKCS#12"),
    ] {
        let mut serve = site.hexline();
        serve.args(["serve", "--listen", &address]).args(flags).arg(site.write("w.properties", properties));
        let outcome = Outcome::from(serve.output().unwrap());
        outcome.assert_fails(2, &[words]);
        assert!(!outcome.stderr.contains("hunter2"));
    }
}

#[test]
fn with_no_users_a_public_name_must_be_listed() {
    let site = Site::new();
    let worker = serve(&site, "rest.hosts=maps.example");
    let hosts = ["rebound.example:8083", "127.0.0.1.example", "MAPS.example:443", "localhost:1", "[::1]:1", "hexline"];
    let code = |header: String| curl(&worker, "GET /connectors", &["-H", &header]).0;
    assert_eq!(hosts.map(|host| code(format!("Host: {host}"))), [403, 403, 200, 200, 200, 200]);
    assert_eq!(["https://maps.example", "https://other.example"].map(|it| code(format!("Origin: {it}"))), [200, 403]);
}

#[test]
fn https_is_served_from_a_pem_or_pkcs12_store_while_another_client_stays_silent() {
    let site = Site::new();
    let script = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
                      -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem
                  cat ca.pem key.pem > store.pem
                  openssl pkcs12 -export -in store.pem -out store.p12 -passout pass:hunter2";
    assert!(Command::new("sh").args(["-ec", script]).current_dir(site.path("")).output().unwrap().status.success());
    let ca = site.path("ca.pem");
    for store in ["store.pem", "store.p12"] {
        let prefix = "listeners.https.ssl.keystore";
        let worker = serve(&site, &format!("{prefix}.location={store}\n{prefix}.password=hunter2"));
        let _silent = TcpStream::connect(worker.address().strip_prefix("https://").unwrap()).unwrap();
        assert_eq!(curl(&worker, "GET /connectors", &[]).0, 0, "curl trusts any certificate");
        assert_eq!(curl(&worker, "GET /connectors", &["--cacert", ca.to_str().unwrap()]).0, 200);
    }
}

#[test]
fn a_config_names_only_the_files_and_hosts_that_the_worker_allows() {
    let site = Site::new();
    std::fs::create_dir(site.path("data")).unwrap();
    site.write("data/events.jsonl", "{\"n\":1}\n");
    let worker = serve(&site, "reach.paths=data\nreach.hosts=db.example");
    let outside = file_config(&site, json!({}));
    let inside = with(&outside, json!({"source.path": "data/events.jsonl"}));
    for (more, words) in [
        (json!({"source.path": outside["source.path"]}), "source.path: the worker's reach.paths"),
        (json!({"source.path": "data/../events.jsonl"}), "source.path: the worker's reach.paths"),
        (json!({"connector.class": "FileSink", "path": "out.jsonl"}), "path: the worker's reach.paths"),
        (json!({"connection.url": site.url}), "connection.url: the worker's reach.hosts"),
    ] {
        assert_refused(post(&worker, &with(&inside, more)), 400, &[words]);
    }
    worker.create(&inside);
    worker.wait_until_read(&site.name, 1);
}

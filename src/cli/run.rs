//! `hexline run`: one connector, in the foreground.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use hexline_api::{Config, Error, Result};

use super::init::{Hints, Init};
use super::serve::Serve;
use super::summary::{self, Bar};
use super::{Options, files, host_name, map_url, print, stop_request};
use crate::plan::{Plan, Target, keys};
use crate::runtime::{Connector, Counters, Host, Mode, Report, Start, Worker};

#[derive(Args)]
pub struct Run {
    /// The connector's config, as JSON or .properties; or a file of data, such as events.csv, for which one is chosen
    file: PathBuf,
    #[command(flatten)]
    hints: Hints,
    /// Afterwards, serves the results as a live map until Ctrl-C
    #[arg(long, conflicts_with_all = ["follow", "json", "close_windows"])]
    map: bool,
    /// The address of that map [default: 127.0.0.1:8083]
    #[arg(long, env = "HEXLINE_LISTEN", value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Stays, and takes new records as they come
    #[arg(long)]
    follow: bool,
    /// Closes the windows that are open at the end
    #[arg(long, conflicts_with = "follow")]
    close_windows: bool,
    /// Starts over: forgets the offsets, and the results with them
    #[arg(long)]
    reset: bool,
    /// Starts over even though input that was counted is gone; the old table is kept under another name
    #[arg(long, requires = "reset")]
    force: bool,
    /// Prints the counters as JSON
    #[arg(long)]
    json: bool,
}

impl Run {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let is_data = files::is_data(&self.file);
        let config = if is_data {
            Init::config_for(&self.file, self.hints.clone(), options).await?
        } else if self.hints == Hints::default() {
            files::with_name(files::read(&self.file)?, &self.file)
        } else {
            return Err(Error::config("--set and --rows are for a file of data. With a config, edit the config."));
        };
        self.run_connector(&config, options).await?;
        if !self.map {
            if is_data && !self.json && !self.follow {
                eprintln!("To see them on a map, run this again with --map.");
            }
            return Ok(());
        }

        // The catalog must not get the secrets that config providers stand for.
        let config = if is_data { config } else { files::with_name(files::read_as_written(&self.file)?, &self.file) };
        let name = config.get(keys::NAME.name).unwrap_or_default().to_owned();
        let show = async |_: &Worker, address: &str| {
            print(format_args!("The map is at {} until Ctrl-C.", map_url(address, &name)))?;
            std::future::pending().await
        };
        Serve::at(self.listen).host(options, Config::default(), vec![(self.file, config)], show).await
    }

    async fn run_connector(&self, config: &Config, options: &Options) -> Result<()> {
        let plan = options.plan(config, &self.file, self.follow)?;

        let database = match &plan.target {
            Target::Table(table) => table.url.clone(),
            Target::Messages(_) => None,
        };
        let host = Host::new(
            format!("{}:run", host_name()),
            options.planner(Config::default()),
            database.map_or_else(|| options.database(), Ok)?,
        );
        let connector = Arc::new(Connector {
            store: host.store_of(&plan)?,
            host: Arc::new(host),
            plan: Arc::new(plan),
            mode: if self.follow { Mode::Live } else { Mode::ToTheEnd { closes_windows: self.close_windows } },
            status: Arc::default(),
            signal: Arc::default(),
        });

        let (stop_request, signal) = (stop_request()?, Arc::clone(&connector.signal));
        tokio::spawn(async move {
            stop_request.await;
            signal.stop();
        });
        let start = if self.reset { Start::Over { forced: self.force } } else { Start::WhereItStopped };
        let bar = Bar::start(Arc::clone(&connector));
        let running = Arc::clone(&connector);
        let (read_before, outcome) =
            tokio::task::spawn_blocking(move || running.run_alone(start)).await.map_err(Error::fatal)?;
        drop(bar);

        let report = connector.status.report(&connector.plan);
        // A row of zeros above an error would only bury it.
        let Some(read_before) = read_before.filter(|_| outcome.is_ok() || report.counters.read > 0) else {
            return outcome;
        };
        outcome.and(self.print(&connector.plan, &report, read_before))?;
        let Counters { read, processed, filtered, .. } = report.counters;
        if connector.signal.is_stopped() && !self.follow {
            Err(Error::fatal("stopped before the end. Run it again to go on from here."))
        } else if let held @ 1.. = report.held {
            eprintln!("{held} records wait for their turn, and are not counted yet. --close-windows lets them go.");
            Ok(())
        } else if read > 0 && processed == 0 && filtered == 0 {
            Err(Error::fatal("no record could be used. Check the config against the fields that were seen."))
        } else {
            Ok(())
        }
    }

    fn print(&self, plan: &Plan, report: &Report, read_before: i64) -> Result<()> {
        let Counters { read, processed, .. } = report.counters;
        if self.json {
            print(serde_json::json!(report.counters))?;
        } else {
            print(summary::counters(&report.counters, read_before))?;
            if processed > 0 {
                print(format!("The results are in {}.", summary::target(plan)))?;
            }
        }
        report.warnings.iter().skip(plan.warnings.len()).for_each(|warning| eprintln!("warning: {warning}"));
        if read == 0 && report.held == 0 {
            eprintln!("warning: the input has no records.");
        }
        if plan.closing().is_some_and(|it| it.emits_final) && !self.close_windows && !self.follow {
            eprintln!("Windows that are still open are not in the results yet. --close-windows closes them.");
        }
        Ok(())
    }
}

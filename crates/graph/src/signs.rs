//! What one asset's history shows that could explain trouble: a failure, lateness, or a change.

use std::collections::BTreeMap;

use model::{Evidence, EvidenceKind, Happening, Outcome, Reason, Status, Time, What};

/// Fewer successful runs show no rhythm.
const LEAST_RUNS: usize = 4;
const LONG_RUN_SECONDS: i64 = 2 * 3_600;

#[derive(Clone)]
pub struct Sign {
    pub reason: Reason,
    pub since: Option<Time>,
    pub detail: String,
    pub link: Option<String>,
    /// It would explain a failure by itself, as a warning or an added column would not.
    pub is_strong: bool,
}

/// A check that is not passing.
pub struct Trouble<'h> {
    /// The first and the last of its unbroken bad results.
    pub first: &'h Evidence,
    pub latest: &'h Evidence,
    pub last_good: Option<Time>,
}

/// The finished results of each check, the newest first.
fn series(history: &[Happening]) -> impl Iterator<Item = Vec<&Evidence>> {
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for happening in history {
        if let What::Result { result } = &happening.what
            && result.outcome != Outcome::Running
        {
            series.entry(result.series()).or_default().push(result);
        }
    }
    series.into_values()
}

/// The gravest, and of those the one that began last: a check that has been failing for months is not the news.
pub fn trouble(history: &[Happening]) -> Option<Trouble<'_>> {
    let troubles = series(history).filter_map(|results| {
        let bad = results.iter().take_while(|result| result.status().is_trouble()).count();
        Some(Trouble {
            first: results[bad.checked_sub(1)?],
            latest: results[0],
            last_good: results.get(bad).map(|it| it.at),
        })
    });
    troubles.max_by_key(|trouble| (trouble.latest.status(), trouble.first.at))
}

impl Trouble<'_> {
    pub fn sign(&self) -> Sign {
        let is_late = self.latest.kind == EvidenceKind::Freshness;
        Sign {
            reason: if is_late { Reason::Late } else { Reason::Failing },
            since: Some(self.first.at),
            detail: self.latest.to_string(),
            link: self.latest.link.clone(),
            is_strong: is_late || matches!(self.latest.outcome, Outcome::Failed | Outcome::Aborted),
        }
    }
}

impl Sign {
    #[must_use]
    pub fn passed_since(self) -> Self {
        Self { detail: format!("{}, and has passed since", self.detail), ..self }
    }
}

/// A run that failed after a moment and then passed. What ran in between may have read stale data.
pub fn stumble(history: &[Happening], after: Time) -> Option<Sign> {
    let runs = series(history)
        .flatten()
        .filter(|it| it.kind == EvidenceKind::Run && it.outcome == Outcome::Failed && it.at > after);
    let first = runs.min()?;
    Some(Sign { is_strong: false, ..Trouble { first, latest: first, last_good: None }.sign().passed_since() })
}

/// A job that has finished runs before has been at one for hours. A stream never finishes, and so never counts.
pub fn hung(history: &[Happening], now: Time) -> Option<Sign> {
    let mut runs = history
        .iter()
        .filter_map(|it| if let What::Result { result } = &it.what { Some(result) } else { None })
        .filter(|it| it.kind == EvidenceKind::Run);
    let start =
        runs.next().filter(|it| it.outcome == Outcome::Running && it.at.plus_seconds(LONG_RUN_SECONDS) < now)?;
    let detail = format!("a run had gone on for {}", span(now.micros() - start.at.micros()));
    runs.any(|it| it.outcome == Outcome::Passed).then(|| Sign {
        reason: Reason::Late,
        since: Some(start.at),
        detail,
        link: start.link.clone(),
        is_strong: false,
    })
}

/// For a store that keeps statuses and no results.
pub fn of_status(status: Status) -> Option<Sign> {
    let (detail, is_strong) = (format!("its status is {}", status.as_str()), status == Status::Failing);
    status.is_trouble().then_some(Sign { reason: Reason::Failing, since: None, detail, link: None, is_strong })
}

/// It has gone half as long again without a successful run as it ever did lately.
pub fn overdue(history: &[Happening], now: Time) -> Option<Sign> {
    let runs =
        series(history).filter(|results| results[0].kind == EvidenceKind::Run).max_by_key(|results| results[0].at)?;
    let times: Vec<i64> = runs.iter().filter(|run| run.outcome == Outcome::Passed).map(|run| run.at.micros()).collect();
    let longest = times.windows(2).map(|pair| pair[0] - pair[1]).max().filter(|_| times.len() >= LEAST_RUNS)?;
    // A burst of runs, as in a backfill, is no rhythm.
    let is_regular = longest >= 60_000_000;
    let (waited, usual) = (span(now.micros() - times[0]), span(longest));
    (is_regular && now.micros().saturating_sub(times[0]) > longest + longest / 2).then(|| Sign {
        reason: Reason::Late,
        since: Some(Time::from_micros(times[0] + longest)),
        detail: format!("no run had succeeded for {waited}, where the longest wait was {usual}"),
        link: None,
        is_strong: true,
    })
}

/// The earliest since `from` that can break a reader, or else the latest of any sort.
pub fn change(history: &[Happening], from: Time) -> Option<Sign> {
    let appeared = history.iter().find(|it| it.what == What::Appeared).map(|it| it.at);
    let first_input = history.iter().rfind(|it| matches!(it.what, What::InputAdded { .. })).map(|it| it.at);
    let signs =
        history.iter().filter(|it| it.at >= from && Some(it.at) > appeared).filter_map(|Happening { at, what }| {
            let is_strong = match what {
                What::Columns { columns } => columns.iter().any(|column| column.before.is_some()),
                What::InputRemoved { .. } => true,
                // Some jobs drop a table before each build.
                What::Dropped => history.iter().filter(|it| it.what == What::Dropped).count() == 1,
                // Hearing of an asset's inputs for the first time is no change to them.
                What::InputAdded { .. }
                    if Some(*at) > first_input
                        && !history.iter().any(|it| it.at == *at && it.what == What::Dropped) =>
                {
                    false
                }
                What::Version { .. } => false,
                _ => return None,
            };
            Some(Sign { reason: Reason::Changed, since: Some(*at), detail: what.to_string(), link: None, is_strong })
        });
    signs.reduce(|later, earlier| if earlier.is_strong { earlier } else { later })
}

fn span(micros: i64) -> String {
    match micros / 60_000_000 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2_880 => format!("{} h", minutes / 60),
        minutes => format!("{} days", minutes / 1_440),
    }
}

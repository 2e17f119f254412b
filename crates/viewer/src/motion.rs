//! Progress through an animation.

const DURATION_MS: f64 = 280.0;

pub struct Motion {
    duration_ms: f64,
    /// Set by the first frame, so that a slow one does not swallow the start.
    started_ms: Option<f64>,
}

impl Motion {
    pub fn new() -> Self {
        let reduced = crate::window().match_media("(prefers-reduced-motion: reduce)");
        let is_reduced = reduced.ok().flatten().is_some_and(|query| query.matches());
        Self { duration_ms: if is_reduced { 0.0 } else { DURATION_MS }, started_ms: None }
    }

    /// From 0 to 1, quick at first. Nothing once it is over.
    pub fn progress(&mut self, now_ms: f64) -> Option<f64> {
        let elapsed = now_ms - *self.started_ms.get_or_insert(now_ms - 16.0);
        (elapsed < self.duration_ms).then(|| 1.0 - (1.0 - elapsed / self.duration_ms).powi(3))
    }
}

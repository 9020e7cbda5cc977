//! The ROC, calibration and net-benefit plots, in pixels.

use askama::Template;
use mofn::Metrics;
use mofn_core::language::number_text;

/// The side of the square in which the data lie.
const SIDE: f64 = 220.0;
/// The most classes that get a curve each; the style sheet has as many colours.
const CURVES: usize = 6;
/// How many thresholds the net benefit is computed at.
const THRESHOLDS: u32 = 100;

#[derive(Template)]
#[template(path = "plot.html")]
pub(super) struct Plot {
    title: &'static str,
    caption: String,
    x: Axis,
    y: Axis,
    /// The style and the path of each line.
    lines: Vec<(String, String)>,
    dots: Vec<[String; 2]>,
    /// The style and the name of each line that needs one.
    legend: Vec<(String, String)>,
}

/// Shares from `from` to `to`, which are shown as percentages.
struct Axis {
    name: String,
    from: f64,
    to: f64,
    /// Where each tick is, from the low end, and its text.
    ticks: Vec<(String, String)>,
}

impl Axis {
    /// An axis from 0, or from `below` steps under it, to the first round share that reaches `most`.
    fn new(name: impl Into<String>, most: f64, below: f64) -> Self {
        let most = most.clamp(1e-5, 1.0);
        let steps =
            (-6..0).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let step = steps.into_iter().find(|step| 5.0 * step >= most).unwrap_or(0.2);
        let count = (most / step - 1e-9).ceil();
        let mut axis =
            Self { name: name.into(), from: -below * step, to: count * step, ticks: Vec::new() };
        let tick = |tick: u32| {
            let share = f64::from(tick) * step;
            (format!("{:.1}", axis.place(share)), number_text((share * 1e8).round() / 1e6))
        };
        axis.ticks = (0..=count as u32).map(tick).collect();
        axis
    }

    fn place(&self, share: f64) -> f64 {
        SIDE * (share - self.from) / (self.to - self.from)
    }
}

impl Plot {
    /// Those of the three that `metrics` have the figures for.
    pub(super) fn all(metrics: &Metrics) -> Vec<Self> {
        [Self::roc, Self::calibration, Self::net_benefit]
            .iter()
            .filter_map(|plot| plot(metrics))
            .collect()
    }

    fn new(title: &'static str, caption: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (lines, dots, legend) = Default::default();
        Self { title, caption: caption.into(), x, y, lines, dots, legend }
    }

    fn point(&self, [x, y]: [f64; 2]) -> [String; 2] {
        // What lies far outside is clipped anyway.
        [self.x.place(x), (SIDE - self.y.place(y)).min(100.0 * SIDE)]
            .map(|pixel| format!("{pixel:.1}"))
    }

    fn line(
        &mut self,
        style: &str,
        name: Option<&str>,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) {
        let points = Vec::from_iter(points.into_iter().map(|point| self.point(point).join(" ")));
        self.lines.push((style.to_owned(), format!("M{}", points.join("L"))));
        self.legend.extend(name.map(|name| (style.to_owned(), name.to_owned())));
    }

    fn roc(metrics: &Metrics) -> Option<Self> {
        metrics.auc?;
        let (x, y) = (
            Axis::new("false alarms (100 − specificity), %", 1.0, 0.0),
            Axis::new("sensitivity, %", 1.0, 0.0),
        );
        let mut plot = Self::new("ROC curve", "", x, y);
        plot.line("guide", None, [[0.0, 0.0], [1.0, 1.0]]);
        let mut classes =
            Vec::from_iter(metrics.classes.iter().filter(|class| class.auc.is_some()));
        if let (Some(positive), Some(found)) = (&metrics.positive, &metrics.detection) {
            let class = classes.iter().find(|class| class.class == *positive)?;
            plot.line("l0", None, class.roc.iter().copied());
            plot.dots.push(plot.point([1.0 - found.specificity?, found.sensitivity?]));
            plot.caption = "Each point of the curve is a cut, and the dot is the model's own. Guessing follows the diagonal.".to_owned();
            return Some(plot);
        }
        classes.sort_by(|a, b| b.rows.total_cmp(&a.rows));
        for (colour, class) in classes.iter().take(CURVES).enumerate() {
            plot.line(&format!("l{colour}"), Some(&class.class), class.roc.iter().copied());
        }
        let which =
            if classes.len() > CURVES { "Each of the commonest classes" } else { "Each class" };
        plot.caption = format!("{which} against the rest. Guessing follows the diagonal.");
        Some(plot)
    }

    fn calibration(metrics: &Metrics) -> Option<Self> {
        let bins = &metrics.calibration.as_ref()?.table;
        let most =
            bins.iter().map(|bin| bin.predicted.max(bin.observed_interval[1])).fold(0.0, f64::max);
        let names = match metrics.positive {
            Some(_) => ["predicted risk, %", "observed rate, %"],
            None => ["probability of the predicted class, %", "predictions that are right, %"],
        };
        let [x, y] = names.map(|name| Axis::new(name, most, 0.0));
        let caption = "Each dot is a group of rows, with its 95% interval. True probabilities lie on the diagonal.";
        let mut plot = Self::new("Calibration", caption, x, y);
        plot.line("guide", None, [[0.0, 0.0], [1.0, 1.0]]);
        for bin in bins {
            plot.line("range", None, bin.observed_interval.map(|end| [bin.predicted, end]));
            plot.dots.push(plot.point([bin.predicted, bin.observed]));
        }
        Some(plot)
    }

    fn net_benefit(metrics: &Metrics) -> Option<Self> {
        let rate = metrics.prevalence().filter(|&rate| rate > 0.0 && rate < 1.0)?;
        // Far above the rate, next to no row is flagged.
        let highest =
            metrics.cuts.first()?.risk?.clamp((2.0 * rate).min(1.0), (10.0 * rate).min(1.0));
        let x = Axis::new("the risk from which one would act, %", highest, 0.0);
        let thresholds = Vec::from_iter(
            (0..THRESHOLDS).map(|step| x.to * f64::from(step) / f64::from(THRESHOLDS)),
        );
        let caption = "Cases found, less false alarms weighted by the odds of that risk. The highest line is the best policy.";
        let mut plot = Self::new(
            "Net benefit",
            caption,
            x,
            Axis::new("net cases for each 100 rows", rate, 0.5),
        );
        let own: Option<Vec<_>> =
            thresholds.iter().map(|&t| Some([t, metrics.net_benefit(t)?])).collect();
        plot.line("l0", Some("this model"), own?);
        plot.line(
            "l1",
            Some("act on all"),
            thresholds.iter().map(|&t| [t, rate - (1.0 - rate) * t / (1.0 - t)]),
        );
        plot.line("guide", Some("on none"), [[0.0, 0.0], [1.0, 0.0]]);
        Some(plot)
    }
}

//! Weighted fair scheduling of test strategies, by the faults that each has found per unit of cost.

/// The factor applied to a strategy's record after each new fault. Faults are correlated, so recent ones weigh most.
const DECAY: f32 = 0.95;

/// Between faults, a strategy is expected to find this many per `mean_fault_cost`.
const EXPECTED_FAULT_RATE: f32 = 0.6;

struct StrategyRecord<Strategy> {
    strategy: Strategy,
    /// Its initial fraction of the budget.
    weight: f32,
    fault_count: f32,
    /// The faults that it would have found, were all strategies equally good.
    expected_faults: f32,
    /// Its cost since the last fault.
    cost_since_fault: f32,
    /// Its cost divided by its weight. The strategy with the minimum runs next.
    virtual_time: f32,
}

pub(super) struct Schedule<Strategy> {
    records: Vec<StrategyRecord<Strategy>>,
    current: usize,
    /// The moving average of the cost of finding a fault.
    mean_fault_cost: f32,
}

impl<Strategy: Copy> Schedule<Strategy> {
    pub(super) fn new(weights: &[(Strategy, f32)]) -> Self {
        let record = |&(strategy, weight)| StrategyRecord {
            strategy,
            weight,
            fault_count: 0.0,
            expected_faults: 0.0,
            cost_since_fault: 0.0,
            virtual_time: 0.0,
        };
        Schedule { records: weights.iter().map(record).collect(), current: 0, mean_fault_cost: f32::INFINITY }
    }

    /// Makes every strategy eligible for the tests of a new hypothesis.
    pub(super) fn restart(&mut self) {
        let minimum = self.records.iter().map(|record| record.virtual_time).fold(f32::INFINITY, f32::min);
        for record in &mut self.records {
            record.virtual_time = if record.virtual_time.is_finite() { record.virtual_time - minimum } else { 0.0 };
        }
    }

    /// Returns the strategy to run next, unless all are exhausted.
    pub(super) fn next(&mut self) -> Option<Strategy> {
        let pending = self.records.iter().enumerate().filter(|(_, record)| record.virtual_time.is_finite());
        let (index, record) = pending.min_by(|left, right| left.1.virtual_time.total_cmp(&right.1.virtual_time))?;
        self.current = index;
        Some(record.strategy)
    }

    /// The current strategy has no more tests for this hypothesis.
    pub(super) fn mark_exhausted(&mut self) {
        self.records[self.current].virtual_time = f32::INFINITY;
    }

    /// Adds `cost` to the current strategy's record.
    pub(super) fn record_cost(&mut self, cost: f32, has_found_fault: bool) {
        let record = &mut self.records[self.current];
        record.cost_since_fault += cost;
        // The longer no fault is found, the less a strategy's earlier faults count.
        let expected_faults =
            record.expected_faults + EXPECTED_FAULT_RATE * record.cost_since_fault / self.mean_fault_cost;
        record.virtual_time += cost * (expected_faults + 1.0) / (record.weight * (record.fault_count + 1.0));
        if has_found_fault {
            record.fault_count += 1.0;
            let total: f32 = self.records.iter().map(|record| record.cost_since_fault).sum();
            let original = if self.mean_fault_cost.is_finite() { self.mean_fault_cost } else { total };
            self.mean_fault_cost = DECAY * original + (1.0 - DECAY) * total;
            for record in &mut self.records {
                record.expected_faults =
                    DECAY * (record.expected_faults + std::mem::take(&mut record.cost_since_fault) / total);
                record.fault_count *= DECAY;
            }
        }
    }
}

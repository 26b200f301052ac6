/** Confidence's four signals: their field in a receipt, their key in the settings, and their name. */
export const SIGNALS = [
  { field: "ambiguity_analysis", key: "ambiguityAnalysis", name: "Clear targets" },
  { field: "intent_to_action_distance", key: "intentToActionDistance", name: "Asked for directly" },
  { field: "historical_patterns", key: "historicalPatterns", name: "Past answers" },
  { field: "uncertainty_markers", key: "uncertaintyMarkers", name: "No hedging" },
] as const;

import "./styles/index.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { followLink } from "./engine/link";
import { queryClient } from "./engine/queries";
import { App } from "./shell/App";
import { followNavigation } from "./shell/route";
import { followTheme } from "./shell/theme";

followTheme();
void followLink();
void followNavigation();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
}

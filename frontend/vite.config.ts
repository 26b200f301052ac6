import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy allows no font from a data: address.
    assetsInlineLimit: 0,
    target: ["es2022", "safari16"],
  },
});

const PATHS = {
  logo: "m6 7 5 5-5 5m7-10 5 5-5 5",
  graph: "M3 9h6v6H3zM15 3h6v6h-6zM15 15h6v6h-6zM9 12h3m3-6h-3v12h3",
  views: "M3 5h18v14H3zM3 10h18M9 10v9",
  runs: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  editor: "m8 7-5 5 5 5m8-10 5 5-5 5m-3-12-2 14",
  import: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  theme: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z",
  leave: "M10 4H4v16h6m0-8h11m-4-4 4 4-4 4",
  play: "M7 5v14l12-7z",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

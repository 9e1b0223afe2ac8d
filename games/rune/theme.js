// A kind is an outline in a 16x16 box, details painted inside it, and the colour of its sparks.
const CARVED = "#00000070";

export const THEME = {
  title: "Rune Circle",
  pieces: "runes",
  praise: "The circle wakes.",
  shell: { face: "#1F2A30", edge: "#10171B" },
  kinds: [
    { token: "fire", color: "#ff7a45", spark: "#FFC4A3",
      outline: "M7 0h2l7 13.5-1 2H1l-1-2z",
      details: [["M7 5h1.5v1l3 2.5-.8 1L8.5 8v6H7z", CARVED]] },
    { token: "water", color: "#4fb0ff", spark: "#ADDBFF",
      outline: "M8 0c3 3 6.5 6 6.5 10 0 8-13 8-13 0C1.5 6 5 3 8 0z",
      details: [["M9 5l1 1-3 3h4.5L7 14l-1-1 2.5-2.5H4z", CARVED]] },
    { token: "earth", color: "#78d65a", spark: "#C2F2AD",
      outline: "M3 1h10l2 2v10l-2 2H3l-2-2V3z",
      details: [["M7.3 13V9L4 4.5l1.2-.8 2.1 3V3h1.4v3.7l2.1-3 1.2.8L8.7 9v4z", CARVED]] },
    { token: "sun", color: "#ffd447", spark: "#FFEBA3",
      outline: "M0.5 8a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0z",
      details: [["M5 3.5l7 8-1 1-7-8zM11 3.5l1 1-7 8-1-1z", CARVED]] },
    { token: "storm", color: "#cd85ff", spark: "#E6C4FF",
      outline: "M8 0l8 8-8 8-8-8z",
      details: [["M9 4l1 1-3 3 3 3-1 1-4-4z", CARVED]] },
    { token: "frost", color: "#d3e6e8", spark: "#F0FCFD",
      outline: "M8 0l6 4v8l-6 4-6-4V4z",
      details: [["M7.3 13V6L5.5 8l-1-1L8 3l3.5 4-1 1-1.8-2v7z", CARVED]] },
  ],
};

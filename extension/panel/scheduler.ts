// Gives the worker one short job at a time, always the most urgent, so that no work needs cancelling midway.
import type { Job, Sheet, Sight } from "./sheet";

/** Without a sight, the whole sheet at the size of its overview. */
export type Want = [sheet: Sheet, sight?: Sight];

export class Scheduler {
  private isRunning = false;

  constructor(
    private readonly wants: () => Want[],
    private readonly onStep: (sheet: Sheet) => void,
  ) {}

  /** Call when the wants may have changed. */
  async wake(): Promise<void> {
    if (this.isRunning) return;
    this.isRunning = true;
    try {
      for (let next = this.next(); next; next = this.next()) {
        await next.job();
        this.onStep(next.sheet);
      }
    } finally {
      this.isRunning = false;
    }
  }

  private next(): { sheet: Sheet; job: Job } | null {
    for (const [sheet, sight] of this.wants()) {
      const job = sheet.nextJob(sight);
      if (job) return { sheet, job };
    }
    return null;
  }
}

export const areMet = (wants: Want[]): boolean => wants.every(([sheet, sight]) => !sheet.nextJob(sight));

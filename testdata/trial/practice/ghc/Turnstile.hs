-- Planted: every commit wakes all the waiters, and all but one retry.
import Control.Concurrent.STM
import Work

main :: IO ()
main = do
  turn <- newTVarIO 0
  let waiter n = do
        label ("waiter-" ++ show n)
        forM_ [n, n + 150 .. 2999 :: Int] $ \ticket -> do
          atomically (readTVar turn >>= check . (== ticket))
          crunch 1
          yield
          atomically (writeTVar turn (ticket + 1))
  together (map waiter [0 .. 149])

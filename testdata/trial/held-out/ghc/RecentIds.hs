-- Planted: a bounded table of short pinned IDs, each copied out of a message, holds a block for each.
import Control.Exception (evaluate)
import qualified Data.ByteString as Bytes
import qualified Data.IntMap.Strict as Map
import Work

main :: IO ()
main = do
  table <- foldM receive Map.empty [1 .. 240000]
  sleep 800
  putStrLn ("kept bytes: " ++ show (sum (fmap Bytes.length table)))
  where
    receive table n = do
      header <- evaluate (Bytes.replicate 1900 (fromIntegral n))
      body <- evaluate (Bytes.reverse header)
      when (n `mod` 50 == 0) (crunch 1)
      evaluate (Map.insert (n `mod` 30000) (Bytes.copy (Bytes.take 24 body)) table)
